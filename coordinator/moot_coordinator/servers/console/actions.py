"""What the console's forms do. Each gives the page to go to next, from the console's root."""

from starlette.datastructures import FormData, UploadFile

from moot_coordinator.access.permissions import check_owns
from moot_coordinator.coordinator import Coordinator
from moot_coordinator.journal.ids import digest
from moot_coordinator.routing.lesson import Lesson
from moot_coordinator.servers.console.corrections import routed_text
from moot_coordinator.servers.console.follow_ups import follow_up
from moot_coordinator.servers.console.retries import retry_once
from moot_coordinator.team_client import Request
from moot_core import File
from moot_core.errors import Refusal
from moot_core.users import User


def field_text(form: FormData, name: str) -> str:
    """A browser sends each line break as CR LF, whatever was typed."""
    value = form.get(name)
    if not isinstance(value, str):
        return ""
    return value.replace("\r\n", "\n")


def _sending_id(form: FormData, *content: object) -> str | None:
    """The same for a form that is sent twice, but not for one that was changed in between."""
    key = field_text(form, "key")
    return digest(key, *content) if key else None


async def ask(coordinator: Coordinator, form: FormData, user: User) -> str:
    uploads = [each for each in form.getlist("files") if isinstance(each, UploadFile)]
    files = [File.of(each.filename, await each.read()) for each in uploads if each.filename]
    text, to, thread, followed = (field_text(form, name) for name in ("text", "to", "thread", "follows"))
    sending_id = _sending_id(form, text, to, thread, followed, files)
    request = Request(text, to or None, thread or None, files=files, id=sending_id)
    if not followed:
        return f"console/runs/{await coordinator.start(request, user)}"
    await follow_up(coordinator, followed, request, user)
    return f"console/threads/{followed}"


async def answer(coordinator: Coordinator, form: FormData, user: User) -> str:
    run_id, text = field_text(form, "run"), field_text(form, "text")
    if not text.strip():
        raise Refusal("The answer is empty. Type one, or cancel the run.")
    question_id = field_text(form, "question") or None
    await coordinator.answer(run_id, text, question_id, user, _sending_id(form, question_id, text))
    if field_text(form, "from") == "inbox":
        return "console/inbox"
    return f"console/runs/{run_id}"


async def cancel(coordinator: Coordinator, form: FormData, user: User) -> str:
    run = await coordinator.state(field_text(form, "run"), user)
    check_owns(user, run)
    if not run.canceling:
        await coordinator.cancel(run.run_id, user)
    return f"console/runs/{run.run_id}"


async def retry(coordinator: Coordinator, form: FormData, user: User) -> str:
    retry_id = await retry_once(coordinator, field_text(form, "run"), user)
    return f"console/runs/{retry_id}"


async def teach(coordinator: Coordinator, form: FormData, user: User) -> str:
    """An empty `agent` is nobody."""
    run = await coordinator.state(field_text(form, "run"), user)
    text = routed_text(run, field_text(form, "path"))
    if text is None or "agent" not in form:
        raise Refusal("This names no route of the run, or no agent. Choose under “Should have gone to” on its page.")
    agent = field_text(form, "agent")
    await coordinator.teach([Lesson(text, (agent,) if agent else ())], user=user)
    return f"console/runs/{run.run_id}"
