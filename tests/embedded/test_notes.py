"""Notes to the lead."""

from tests.support import mix_file, table
from workspace import api

HOSTILE = "<img src=x onerror=alert(1)> '); DROP TABLE users; -- 絵が違う"


def test_a_note_reaches_the_lead_alone_and_is_no_answer(site, name):
    site.push("vision-mix", mix_file(2), name=name, overlap=2)
    writer, colleague = site.annotators(name, 2)
    record = writer.next()
    path = f"/me/records/{record['id']}/note"

    def notes():
        return api.table(name).set_index("item_id")["annotator_notes"][record["external_id"]]

    for text in ("First thoughts.", f" {HOSTILE}\n"):
        writer.http.put(path, json={"text": text}).raise_for_status()
    assert writer.http.put(path, json={"text": "x" * 2001}).status_code == 422
    assert (writer.http.get(path).json(), colleague.http.get(path).json()) == ({"text": HOSTILE}, {"text": ""})
    assert "DROP" not in colleague.search().text + colleague.http.get(f"/records/{record['id']}").text
    assert [(note.name, note.text) for note in notes()] == [(writer.http.get("/me").json()["username"], HOSTILE)]
    assert api.status(name)[0].submitted == 0
    assert record["id"] in writer.search().text

    for person, side in ((writer, "a"), (colleague, "b")):
        person.answer(record, {"preference": side}).raise_for_status()
    api.review(name)
    (disputed,) = site.records(f"{name}-review")
    assert "&lt;img src=x" in disputed["fields"]["votes"]
    for format in ("hf", "argilla"):
        folder = api.export(name, format, format=format, subset="all").path
        assert "DROP" not in str([table(folder, part) for part in ("data", "votes", "dropped")])
        assert "DROP" not in (folder / "README.md").read_text()

    site.http.delete(f"/records/{record['id']}").raise_for_status()
    assert len(notes()) == 1
    path = f"/me/records/{writer.next()['id']}/note"
    for text in ("Never mind.", " "):
        writer.http.put(path, json={"text": text}).raise_for_status()
    assert api.table(name)["annotator_notes"].map(len).sum() == 1


def test_only_the_datasets_team_can_leave_one(site, name):
    site.push("vision-mix", mix_file(1), name=name)
    (record,), outsider = site.records(name), site.annotators(name)[0]
    user, (workspace,) = outsider.http.get("/me").json()["id"], outsider.http.get("/me/workspaces").json()["items"]
    site.http.delete(f"/workspaces/{workspace['id']}/users/{user}").raise_for_status()
    assert outsider.http.put(f"/me/records/{record['id']}/note", json={"text": "Hello"}).status_code == 403
