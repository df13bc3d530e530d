"""What a lead may see and do: an owner everything, and an admin what concerns only their own workspaces."""

from uuid import UUID

from workspace.embedded.database import scalar
from workspace.embedded.server.auth import Actor
from workspace.embedded.server.context import db
from workspace.home import Home
from workspace.home.dataset import Dataset
from workspace.lead.messages import Request


def datasets_of(home: Home, actor: Actor) -> dict[str, Dataset]:
    """The pushed datasets on this server that are theirs to lead, the one that was last worked on first."""
    query = """
        SELECT id FROM datasets
        WHERE ? OR workspace_id IN (SELECT workspace_id FROM workspaces_users WHERE user_id = ?)
        ORDER BY last_activity_at DESC
    """
    ours = {dataset.manifest.location.dataset_id: dataset for dataset in Dataset.all(home) if not dataset.is_remote}
    allowed = [ours[key] for (key,) in db().execute(query, [actor.is_owner, actor.id.hex]) if key in ours]
    return {dataset.name: dataset for dataset in allowed}


def argilla_id(dataset: Dataset) -> str:
    return str(UUID(dataset.manifest.location.dataset_id))


def refusal(actor: Actor, request: Request) -> str:
    """Excluding someone reaches every dataset that they have answered in."""
    if actor.is_owner or not request.is_action or request.what not in ("exclude", "include"):
        return ""
    query = """
        SELECT role != 'annotator' OR EXISTS (
            SELECT workspace_id FROM workspaces_users WHERE user_id = users.id
            UNION SELECT workspace_id FROM datasets_users JOIN datasets ON id = dataset_id WHERE user_id = users.id
            EXCEPT SELECT workspace_id FROM workspaces_users WHERE user_id = ?)
        FROM users WHERE username = ?
    """
    if scalar(db(), query, actor.id.hex, str(request.arguments.get("who"))) == 0:
        return ""
    return "An admin can do this only for an annotator who works in none but the admin's workspaces. Ask an owner."
