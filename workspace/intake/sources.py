"""One push's changes to a dataset's list of sources. A source's new version replaces the old."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from msgspec.structs import replace

from workspace.errors import InputError
from workspace.home.dataset import Dataset
from workspace.home.files import digest
from workspace.home.manifest import StoredSource
from workspace.intake import versions
from workspace.intake.identities import with_images
from workspace.intake.mapping import Mapping, refuse_absent_columns
from workspace.intake.named_images import FoundImage, FoundImages, ImageSearch, Places, read_found, write_found
from workspace.intake.rows import SourceReading
from workspace.layouts.reader import reading
from workspace.model import Progress, Reading
from workspace.signals.stored import ARRIVAL, INTERNAL
from workspace.sources.image_names import file_name
from workspace.sources.room import check_room
from workspace.sources.source import Source
from workspace.workers import Workers


@dataclass(frozen=True)
class IntakeOptions:
    limit: int | None = None
    images: Path | None = None
    allow_private_urls: bool = False
    append: bool = False


class Intake:
    """Brings sources in. A failure leaves the dataset as it was, since only saving its manifest commits anything."""

    def __init__(self, dataset: Dataset, options: IntakeOptions, workers: Workers, progress: Progress) -> None:
        self._dataset = dataset
        self._options = options
        self._workers = workers
        self._progress = progress
        self._reading = reading(dataset.settings)
        self._sources = list(dataset.manifest.sources)
        self._search = ImageSearch(dataset.images, options.allow_private_urls, workers, progress)
        self.missing_images = self._search.failures
        # For each source that was read: what its columns were taken for, and sentences on how.
        self.mappings: list[Mapping] = []
        self.notes: list[str] = []
        self.replaced_images = 0
        self.withdrawn_rows = 0
        # Items that are gone because other settings now read the same rows as other items.
        self.misread: set[str] = set()

    def run(self, sources: Sequence[Source]) -> None:
        """Read what is new in these sources. With none, look again for the images of those that the dataset has."""
        for source in sources:
            self._take(source)
        if not sources:
            self._look_again_for_images()
        self._refuse_mixed_readings()
        if self._sources != self._dataset.manifest.sources:
            self._dataset.replace_sources(self._sources)
        if self.mappings:
            read = [name for mapping in self.mappings for name in (*mapping.roles, *mapping.unread)]
            refuse_absent_columns(self._dataset.settings, dict.fromkeys([*read, *self._dataset.value_types.names]))
        if self.misread:
            self.misread.difference_update(self._dataset.items.ids)

    def _take(self, source: Source) -> None:
        signature = digest(source.signature, source.config)
        old = self._same_place(source) or self._same_content(source, signature)
        is_unchanged = old is not None and old.signature == signature
        limit = self._options.limit
        if old and is_unchanged:
            limit = None if old.whole or not limit else max(limit, old.rows)  # a smaller limit takes no rows away
        if old and is_unchanged and not self._must_read_again(old, limit):
            new, names = old, self._found_before(old, source)
        else:
            new, names = self._read(source, signature, old, limit)
        if source.key not in (new.key, *new.copies):
            new = replace(new, copies=[*new.copies, source.key])
        new = self._with_images(new, names, Places(self._options.images, source.folder))
        self._replace(old, new)
        self._apply_append(new)

    def _same_place(self, source: Source) -> StoredSource | None:
        keys = {source.key, *source.other_keys}
        return next((s for s in self._sources if s.is_current and keys & {s.key, *s.copies}), None)

    def _same_content(self, source: Source, signature: str) -> StoredSource | None:
        """A copy of a file is the same source, unless its names stand for other pictures where it lies."""
        for stored in self._sources:
            if stored.is_current and stored.signature == signature:
                known = self._found_before(stored, source)
                trial = dataclasses.replace(self._search, failures=Counter())
                if not self._count_replaced(known, trial.run(known, Places(self._options.images, source.folder))):
                    return stored
        return None

    def _found_before(self, old: StoredSource, source: Source) -> FoundImages:
        found = read_found(self._dataset, old)
        if source.key == old.key:
            return found
        return {name: FoundImage(image.sha) for name, image in found.items()}  # the files were beside the other copy

    def _must_read_again(self, old: StoredSource, limit: int | None) -> bool:
        if old.reading != self._reading or not (old.whole or limit == old.rows):
            return True
        # Named images that the home has lost are looked for again. Others can come only from their rows.
        named = {image.sha for image in read_found(self._dataset, old).values()}
        held = self._dataset.rows_of([old]).image_shas - named
        return len(self._dataset.images.intact(held)) < len(held)

    def _read(
        self, source: Source, signature: str, old: StoredSource | None, limit: int | None
    ) -> tuple[StoredSource, FoundImages]:
        """Store a source's rows, and return it with what is known of the images that they name."""
        new = StoredSource(source.key, versions.unused_label(source.label, self._sources), signature, self._reading)
        new.revision = source.revision
        known: FoundImages = {}
        if old:
            new = replace(new, key=old.key, label=old.label, copies=old.copies, version=old.version)
            known = self._found_before(old, source)
        check_room(source, limit, self._dataset.home.path, self._progress)
        rows = SourceReading(self._dataset, source, new)
        rows.run(limit, self._workers, self._progress)
        self.mappings.append(rows.mapping)
        self.notes += rows.notes
        return new, {name: known.get(name, FoundImage()) for name in rows.image_names}

    def _with_images(self, source: StoredSource, known: FoundImages, places: Places) -> StoredSource:
        if places.folder:
            known = dict.fromkeys(self._names_of_broken_images(source), FoundImage()) | known
        if not known:
            return source
        stored, found = read_found(self._dataset, source), self._search.run(known, places)
        if _shas(found) != _shas(stored):
            self.replaced_images += self._count_replaced(known, found)
            return with_images(self._dataset, source, found, self._sources)
        if found != stored:
            write_found(self._dataset, source, found)
        return source

    def _names_of_broken_images(self, source: StoredSource) -> list[str]:
        shas = self._dataset.rows_of([source]).image_shas
        broken = shas - self._dataset.images.sound(shas)
        items = self._dataset.items_in(source) if broken else ()
        return [p.name for item in items for p in item.pictures if p.name and p.sha in broken]

    def _count_replaced(self, known: FoundImages, found: FoundImages) -> int:
        earlier = [image.sha for name, image in known.items() if image.sha != found[name].sha]
        sound = self._dataset.images.sound(earlier)
        return sum(sha in sound for sha in earlier)

    def _look_again_for_images(self) -> None:
        live = [source for source in self._sources if not source.withdrawn]
        if self._options.images:
            self._refuse_shared_gaps(live)
        for source in live:
            places = Places(self._options.images, only_gaps=True)
            new = self._with_images(source, read_found(self._dataset, source), places)
            if source.is_current:
                self._replace(source, new)
            elif source in self._sources:
                self._sources[self._sources.index(source)] = new

    def _refuse_shared_gaps(self, sources: list[StoredSource]) -> None:
        """With no source given, a folder could be for any of them. That matters where two lack files of one name."""
        gaps = [
            (source, {file_name(name) for name, image in read_found(self._dataset, source).items() if not image.sha})
            for source in sources
        ]
        for (first, lacking), (second, lacking_too) in combinations(gaps, 2):
            if first.key != second.key and (both := lacking & lacking_too):
                raise InputError(
                    f"Both {first.label} and {second.label} lack an image named {min(both)}. "
                    "Give the source that --images is for."
                )

    def _replace(self, old: StoredSource | None, new: StoredSource) -> None:
        if old is None:
            self._sources.append(new)
            return
        place = self._sources.index(old)
        self._sources[place] = new
        if new.items_folder == old.items_folder:
            return
        if new.signature == old.signature and new.reading != old.reading:
            self.misread.update(self._dataset.rows_of([old]).ids)
        elif self._keep_what_is_left(old, new):
            self._sources[self._sources.index(new)] = replace(new, version=old.version + 1)

    def _keep_what_is_left(self, old: StoredSource, new: StoredSource) -> bool:
        """Keep the rows that only the source's earlier versions have, and say whether there are any."""
        dataset = self._dataset
        earlier = [source for source in self._sources if source.key == old.key and not source.is_current]
        self._sources = [source for source in self._sources if source not in earlier]
        # Where only images changed, a row has not left so long as any source still shows what it showed.
        lasting = set(dataset.rows_of(self._sources).ids) if new.signature == old.signature else set()
        old_keys, new_keys = [versions.row_keys(dataset, s) for s in (old, *earlier)], versions.row_keys(dataset, new)
        left, *left_before = versions.rows_left_behind(old_keys, new_keys, lasting)
        kept = [versions.earlier_version(dataset, *pair) for pair in zip(earlier, left_before, strict=True)]
        self._sources += filter(None, kept)
        if remainder := versions.earlier_version(dataset, old, left):
            # Past a smaller limit, the new version may well have them too.
            withdrawn = not self._options.append and (new.whole or new.rows >= old.rows)
            label = versions.unused_label(f"{old.label} (earlier version)", self._sources)
            self._sources.append(replace(remainder, label=label, withdrawn=withdrawn, copies=[]))
            self.withdrawn_rows += remainder.rows if withdrawn else 0
        if not remainder and not any(kept):
            return False
        arrivals = {key.item_id for key in new_keys if key} - {key.item_id for keys in old_keys for key in keys if key}
        dataset.signals.extend(ARRIVAL, INTERNAL, (Reading(item_id, old.version + 1) for item_id in arrivals))
        return True

    def _apply_append(self, current: StoredSource) -> None:
        """Bring back the rows of a source's earlier versions, or withdraw them, as this push was asked to."""
        append, limit = self._options.append, self._options.limit
        if not append and not (current.whole and (limit is None or limit >= current.rows)):
            return
        for place, source in enumerate(self._sources):
            if source.key == current.key and not source.is_current and source.withdrawn == append:
                self._sources[place] = replace(source, withdrawn=not append)
                self.withdrawn_rows += 0 if append else source.rows

    def _refuse_mixed_readings(self) -> None:
        stale = [source for source in self._sources if not source.withdrawn and source.reading != self._reading]
        if files := [source.label for source in stale if source.is_current]:
            raise InputError(
                f"The settings now read rows differently. Give {' and '.join(files)} again, in one push with any other "
                "sources, so that all are read alike. Nothing was changed."
            )
        if stale:
            raise InputError(
                f"The settings now read rows differently, and {stale[0].label} cannot be read again. Push its source "
                "whole and without --append, which withdraws it. Nothing was changed."
            )


def _shas(found: FoundImages) -> dict[str, str]:
    return {name: image.sha for name, image in found.items()}
