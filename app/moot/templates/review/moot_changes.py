"""Finds the diff that a request asks to have reviewed."""

import difflib
import hashlib
import os
import re
import subprocess

from moot import AgentError, Job, Reply, decode_text, mask_secrets

LONGEST_DIFF = 300_000
MAIN_BRANCHES = ["origin/HEAD", "main", "master"]  # A branch is compared with the first of these that exists.
NOT_OWN_FILES = [":!moot.yaml", ":!moot_*.py", ":!*__pycache__/*"]
UNCOMMITTED = ""
REVIEW = r"(?i)(?<!the )(?<!this )(?<!that )(?<!your )\breview\b"  # The verb, and not "in your review".
NAME = r"(?:(branch|commit)\s+)?(\S+)"
PLACE = r"(?:in|on|of|from) (?:the )?(?:branch |commit )?"
LOOKS_LIKE_A_REVISION = re.compile(r"\w(\.\.|[-/~^])|^[0-9a-f]{7,}$")


def git(job: Job, *arguments: str, may_fail: bool = False) -> str:
    command = ["git", "-c", "diff.autoRefreshIndex=false", "-c", "core.quotePath=false", *arguments]
    done = subprocess.run(command, cwd=job.workspace, capture_output=True)  # As bytes, which keeps a \r.
    if done.returncode and not may_fail:
        said = done.stderr.decode(errors="replace").strip()
        raise AgentError(f"Git cannot read {job.workspace}. Ask in a repository. It said: {said}")
    # A line at a time, since a diff's files may differ in encoding.
    return "\n".join(decode_text(line) or line.decode(errors="backslashreplace") for line in done.stdout.split(b"\n"))


def find_commit(job: Job, name: str) -> str:
    """Empty if there is none."""
    return git(job, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}", may_fail=True).strip()


def commit(job: Job, name: str) -> str:
    found = find_commit(job, name)
    if not found:
        raise AgentError(f'There is no branch or commit {name!r}. Correct it, or say "Review my changes".')
    return found


def without_punctuation(word: str) -> str:
    return re.sub(r"[`'\",:;?!]|(?<!\.)\.$", "", word)


def is_mistyped(job: Job, name: str) -> bool:
    """It looks like a revision, or it ends the request and is nearly a branch's name."""
    if LOOKS_LIKE_A_REVISION.search(name):
        return True
    branches = git(job, "for-each-ref", "--format=%(refname:short)").split()
    is_last = without_punctuation(job.text.split()[-1]) == name
    return is_last and bool(difflib.get_close_matches(name, branches, cutoff=0.75))


def target_of(job: Job) -> str:
    """The branch, commit or range that the request names, or else the one that the thread is about."""
    if re.search(rf"{REVIEW} (the |my )?(last|latest) commit", job.text):
        return "HEAD"
    if re.search(rf"{REVIEW} (this|my|the current) branch", job.text):
        return git(job, "branch", "--show-current").strip() or "HEAD"
    named = re.findall(rf"{REVIEW}:?\s+(?:of\s+)?(?:the\s+|my\s+)?{NAME}", job.text)
    for kind, word in named or re.findall(rf"^{NAME}$", job.text.strip()):
        name = without_punctuation(word)
        is_path = os.path.lexists(job.workspace / name)
        if kind or find_commit(job, name) or (not is_path and is_mistyped(job, name)):
            return name
    for word in re.findall(rf"{REVIEW} (?:the |my )?(?:changes|code|commits|diff|work) {PLACE}(\S+)", job.text):
        name = without_punctuation(word)
        # "My changes in main" is about the work in hand, or a function.
        if name not in MAIN_BRANCHES and find_commit(job, name):
            return name
    if re.search(rf"{REVIEW} (my|the) (\w+ )?changes", job.text):
        return UNCOMMITTED
    return str(job.state.get("target", UNCOMMITTED))


def span_of(job: Job, target: str) -> tuple[str, list[str]]:
    """The target in words, and what `git diff` should compare."""
    empty_tree = git(job, "hash-object", "-t", "tree", os.devnull).strip()
    if target == UNCOMMITTED:
        return "the uncommitted changes", [find_commit(job, "HEAD") or empty_tree]
    if ".." in target:
        base, tip = re.split(r"\.{2,3}", target, maxsplit=1)
        return f"the commits {target}", since_fork(job, base or "HEAD", tip or "HEAD")
    tip = commit(job, target)
    reference = git(job, "rev-parse", "--symbolic-full-name", target)
    if target in ("HEAD", "@") or not reference.startswith(("refs/heads/", "refs/remotes/")):
        return f"commit {target}", [find_commit(job, f"{tip}^") or empty_tree, tip]
    for base in MAIN_BRANCHES:
        if find_commit(job, base):
            return f"what {target} adds to {base}", since_fork(job, base, tip)
    raise AgentError(f'There is no main branch to compare {target} with. Name one: "Review BASE..{target}".')


def since_fork(job: Job, base: str, tip: str) -> list[str]:
    tip = commit(job, tip)
    fork = git(job, "merge-base", commit(job, base), tip, may_fail=True).strip()
    if not fork:
        raise AgentError(f"That shares no history with {base}. Name another base, or fetch more of a shallow clone.")
    return [fork, tip]


def diff(job: Job, *arguments: str) -> str:
    plain = ["--relative", "--no-color", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/"]
    return git(job, "diff", *plain, *arguments, "--")


def changed_files(job: Job, *span: str) -> list[str]:
    return [row.split("\t", 2)[2] for row in diff(job, "--numstat", "--no-renames", "-z", *span).split("\0") if row]


def left_out(job: Job) -> str:
    """A diff lacks new files, and a review must not seem to cover them. The team's own need no mention."""
    names = git(job, "ls-files", "--others", "--exclude-standard", "--", *NOT_OWN_FILES).splitlines()
    shown = ", ".join(names[:10]) + (" and more" if len(names) > 10 else "")
    return f"New files were not reviewed, and need `git add`: {shown}. " if names else ""


def changes(job: Job) -> Reply:
    """Finds the diff to review."""
    # Moot stops a circle at 8 hops, but by then three agents that each call back have made thousands of calls.
    if os.environ.get("MOOT_HOPS"):
        raise AgentError("An agent's program may not start a review. If you are a reviewer, review the diff yourself.")
    git(job, "rev-parse", "--git-dir")
    target = target_of(job)
    subject, span = span_of(job, target)
    job.state["target"] = target
    files, text = changed_files(job, *span), diff(job, *span)
    if len(text) > LONGEST_DIFF:
        raise AgentError(f"The diff has {len(text):,} characters. Review less, or raise LONGEST_DIFF in {__name__}.py.")
    data = {
        "subject": subject,
        "title": f"Reviewed {subject} (diff {hashlib.sha256(text.encode()).hexdigest()[:8]}).",
        "files": files,
        "left_out": "" if target else left_out(job),
        "differ_on_disk": changed_files(job, span[1]) if target else [],
        "diff": mask_secrets(text, job.workspace),
        "asks_for_review": bool(re.search(REVIEW, job.text)),
    }
    advice = 'Name two ends to compare: "Review BASE..TIP".' if target else "A new file counts after `git add`."
    return Reply("\n".join(files) or f"There is nothing to review in {subject}. {advice}", data=data)
