"""`moot apply`: a worktree's patch, put into the user's own files."""

import base64
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from moot.cli.app import BAD_USAGE, OK, Options, command
from moot.cli.ask import RunId

if TYPE_CHECKING:
    from moot_coordinator.journal.run_view import RunPatch


@command()
async def apply(
    options: Options,
    run: RunId,
    step: Annotated[str | None, typer.Option(metavar="PATH", help="The step whose patch it is, or its name.")] = None,
) -> int:
    """Apply the changes that a run made in a worktree, wholly or not at all."""
    from moot.apply import apply_patch
    from moot.cli.printing import print_json, print_text
    from moot_core.errors import Refusal

    async with options.client() as team:
        patches = (await team.get(run)).patches
        if not patches:
            raise Refusal(f"Run {run} has no patch: no step with `worktree` has changed a file.", "not_found")
        matching = [each for each in patches if each.step == step]
        matching = matching or [each for each in patches if step in (None, each.name)]
        if len(matching) != 1:
            problem = "has several patches" if matching else f"has no patch at {step!r}"
            _list_patches(f"Run {run} {problem}. Choose one with --step:", matching or patches, options)
            return BAD_USAGE
        chosen = matching[0]
        patch = await team.patch(run, chosen.step)
    workspace = Path(patch.workspace)
    if options.server or options.workspace:
        workspace = options.paths().workspace
    await apply_patch(base64.b64decode(patch.base64), patch.prefix, workspace)
    if options.json:
        print_json({"applied": chosen, "workspace": workspace})
    else:
        print_text(f"Applied the patch of step {chosen.step} to {workspace}: {chosen.summary}")
    return OK


def _list_patches(problem: str, patches: list["RunPatch"], options: Options) -> None:
    from moot.cli.printing import print_json, print_table, say

    say(problem)
    if options.json:
        print_json(patches)
    else:
        print_table(("STEP", "NAME", "CHANGES"), [(each.step, each.name or "", each.summary) for each in patches])
