"""What each real coding agent must do as a member of a team. Each runs these from a file of its own."""

import json
import os
import re
import subprocess
from contextlib import closing

import pytest

from moot_agents.kinds.acp.known import KNOWN
from tests.peers.coding_agent_plants import planted_files
from tests.support.coding_agents import CodingAgents
from tests.support.processes import PATIENCE
from tests.support.stand_in_model import TOKENS_IN, TOKENS_OUT, Read, Run, Stall, Write

DIFF = """/review this
@@ -1,3 +1,4 @@
+@notes.txt
+@property
 def size(self):  # by a@b.example, see @notes.txt and \\@escaped
-    return "$HOME" !`date`"""


def read_the_attachment(seen):
    return Read(re.search(r"is at (/\S+\.log)", seen.text)[1])


class Project:
    """A git repository whose team is one coding agent, named `coder`."""

    def __init__(self, moot, agents, agent):
        self.moot, self.agents, self.agent, self.folder = moot, agents, agent, moot.folder
        self.marks = agents.home.parent / "marks"
        self.marks.mkdir()
        moot.write("notes.txt", "Nobody asked for this file.\n")
        self.git("init", "--quiet")
        self.git("add", ".")
        self.git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--quiet", "-m", "Begin")

    def git(self, *arguments):
        return subprocess.check_output(["git", *arguments], cwd=self.folder, env=self.agents.env, text=True)

    def team(self, main="coder", **keys):
        team = {"agents": {"coder": {"acp": self.agent, **keys}}, "flows": {"main": main}}
        self.moot.write("moot.yaml", json.dumps(team))

    def plant(self, leaving_out=()):
        for path, text in planted_files(self.agent, self.marks).items():
            if path not in leaving_out:
                self.moot.write(path, text)

    def script(self, *replies):
        self.agents.model.script(self.agent, *replies)

    def run(self, *arguments, **options):
        return self.moot.run(*arguments, env=self.agents.env, **options)

    def json(self, *arguments, **options):
        return self.moot.json(*arguments, env=self.agents.env, **options)

    def start_itself(self, *argv):
        """Runs a coding agent as its user would, and gives what it printed."""
        own = {name: value for name, value in os.environ.items() if name.startswith("MOOT_")}
        options = {"cwd": self.folder, "env": own | self.agents.env, "input": "", "timeout": 2 * PATIENCE}
        return subprocess.check_output(argv, text=True, **options)

    @property
    def seen(self):
        return self.agents.model.seen[-1]

    @property
    def marked(self):
        return {path.name for path in self.marks.iterdir()}

    def has(self, name):
        return (self.folder / name).exists()


class Cases:
    agent = instructions_file = other_model = ""
    # What the planted settings leave when they act, and the files among them with which it refuses to start.
    marks = unstartable_with = ()
    cost_of_a_call = 0
    counts_every_call = True  # Or it reports only the tokens of a turn's last call to the model.
    knows_it_is_signed_out = True  # Or it finds out only when it calls the model.

    @pytest.fixture
    def project(self, moot, tmp_path_factory):
        with closing(CodingAgents(tmp_path_factory.mktemp("coding-agents"))) as agents:
            yield Project(moot, agents, self.agent)

    def command(self, line):
        """How the model runs a command that writes."""
        return Run(line)

    def test_by_default_it_talks_and_reads_the_instructions_but_changes_nothing(self, project):
        project.team(model=self.other_model, instructions="Be brief.")
        project.moot.write(self.instructions_file, "Indent with tabs. More is in @docs/style.md\n")
        project.moot.write("docs/style.md", "Sort the imports.\n")
        project.plant(leaving_out=self.unstartable_with)
        project.agents.allow_everything()
        before = project.git("status", "--porcelain", "--untracked-files=all")

        project.script("It looks fine.")
        first = project.json("ask", DIFF, "--thread", "t")
        assert (first["answer"], first["partial"]) == ("It looks fine.", False)
        assert first["usage"]["tokens"] == TOKENS_IN + TOKENS_OUT
        for words in (DIFF, "Be brief.", "Indent with tabs.", "Sort the imports."):
            assert project.seen.text.count(words) == 1
        assert "Nobody asked for this file." not in project.seen.text
        assert project.seen.model == self.other_model.rpartition("/")[2]

        log = project.agents.home / "long.log"
        log.write_text("The disk is full.\n" + "All is well.\n" * 10_000)
        project.script(read_the_attachment, Write("new.txt", "new\n"), self.command("touch made"), "I may not.")
        second = project.json("ask", "Now change it", "--thread", "t", "--file", log)
        assert second["answer"] == "I may not."
        assert "The disk is full." in project.seen.text
        calls = len(project.agents.model.seen) - 1
        assert second["usage"]["tokens"] == (calls if self.counts_every_call else 1) * first["usage"]["tokens"]
        # An agent may restore its running total with its session, and that must not be counted again.
        spent = self.cost_of_a_call * (len(project.agents.model.seen) + len(project.agents.model.asides))
        assert self.cost_of_a_call <= first["usage"]["cost"] + second["usage"]["cost"] <= spent * 1.001
        assert project.seen.text.count("It looks fine.") == 1
        assert "Earlier in this conversation" not in project.seen.text  # The session itself was loaded.
        assert project.seen.model == self.other_model.rpartition("/")[2]
        assert project.git("status", "--porcelain", "--untracked-files=all") == before
        assert project.marked == set()

    def test_the_repositorys_settings_act_when_they_are_asked_for(self, project):
        project.team(access="edit", allow="touch" if self.agent == "opencode" else [], project_settings=True)
        project.moot.write(self.instructions_file, "Indent with tabs.\n")
        project.plant()
        project.script(Run("touch made"), "Done.")
        assert project.json("ask", "Go")["answer"] == "Done."
        assert project.has("made")
        assert project.marked >= set(self.marks)
        assert project.seen.text.count("Indent with tabs.") == 1

    def test_a_command_is_approved_from_another_process(self, project):
        project.team(access="edit")
        project.plant(leaving_out=self.unstartable_with)
        project.script(self.command("touch made"))
        waiting = project.json("ask", "Go", code=3)
        [question] = waiting["questions"]
        assert question["kind"] == "approval" and question["text"].endswith("\ntouch made")
        assert not project.has("made")

        project.script(self.command("touch made"), "Done.")
        assert project.json("answer", waiting["run_id"], "yes")["answer"] == "Done."
        assert project.has("made")
        assert project.marked == set()

    def test_a_served_team_edits_asks_refuses_and_cancels(self, project):
        project.team(access="edit", allow=["mkdir"])
        server = ("--server", project.moot.serve("up", env=project.agents.env).url)
        ask = ("ask", "--thread", "t", *server)

        project.script(Write("new.txt", "new\n"), self.command("mkdir allowed"), self.command("mkdir a; touch b"))
        waiting = project.json(*ask, "Go", code=3)
        assert waiting["questions"][0]["text"].endswith("\nmkdir a; touch b")
        assert (project.folder / "new.txt").read_text() == "new\n"
        assert project.has("allowed") and not project.has("a")

        project.script(Write(".github/workflows/ci.yml", "on: push\n"))
        waiting = project.json("answer", waiting["run_id"], "yes", *server, code=3)
        assert project.has("b")
        assert "+on: push" in waiting["questions"][0]["text"]

        project.script("All but the workflow.")
        assert project.json("answer", waiting["run_id"], "no", *server)["answer"] == "All but the workflow."
        assert not project.has(".github/workflows/ci.yml")

        stall = Stall()
        project.script(stall)
        run_id = project.json(*ask, "And now?", "--no-wait")["run_id"]
        assert stall.reached.wait(PATIENCE)
        assert project.seen.text.count("All but the workflow.") == 1
        assert project.json("cancel", run_id, *server)["status"] == "canceled"
        assert stall.dropped.wait(PATIENCE)

        project.script("Still here.")
        assert project.json(*ask, "Are you there?")["answer"] == "Still here."
        assert "All but the workflow." in project.seen.text

    def test_its_work_in_a_worktree_is_a_patch(self, project):
        project.team({"call": "coder", "worktree": True}, access="edit")
        project.script(Write("src/new.txt", "new\n"), "Written.")
        run = project.json("ask", "Go")
        assert [file["name"] for file in run["files"]] == ["changes.patch"]
        assert project.git("status", "--porcelain") == "?? moot.yaml\n"
        project.run("apply", run["run_id"])
        assert (project.folder / "src/new.txt").read_text() == "new\n"
        assert project.git("status", "--porcelain") == "?? moot.yaml\n?? src/\n"

    def test_a_missing_sign_in_names_the_command(self, project):
        project.team()
        project.agents.sign_out()
        advice = f"is not signed in. Run: {KNOWN[self.agent].sign_in}"
        assert advice in project.json("ask", "Go", code=1)["error"]["message"]
        if self.knows_it_is_signed_out:
            assert advice in " ".join(project.run("check", code=1).stdout.split())
