"""The official MCP conformance scenarios that need no tool, prompt or resource of the suite's own."""

import json

import pytest

pytestmark = pytest.mark.slow

BOTH = ["tools-list", "prompts-list", "resources-list", "dns-rebinding-protection", "server-sse-multiple-streams"]
SCENARIOS = {
    "2025-11-25": [*BOTH, "server-initialize", "server-session-lifecycle", "ping"],
    "2026-07-28": [
        *BOTH,
        "server-stateless",
        "caching",
        "http-header-validation",
        "sep-2164-resource-not-found",
        "input-required-result-unsupported-methods",
    ],
}
# Checks within those that cannot apply, each with what the suite says. docs/compatibility.md gives the reasons.
INAPPLICABLE = {
    "2025-11-25": {},
    "2026-07-28": {
        "sep-2575-server-rejects-undeclared-capability": "Not testable",
        "sep-2575-missing-capability-http-400": "Not testable",
        "sep-2575-http-server-no-independent-requests-on-stream": "Not testable",
        "sep-2575-server-no-log-without-loglevel": "Not testable",
        "sep-2575-server-sends-tools-list-changed-on-subscription": "Mutated the tool list",
        "sep-2575-server-sends-prompts-list-changed-on-subscription": "Mutated the prompt list",
    },
}


@pytest.mark.parametrize("version", SCENARIOS)
def test_moot_up_passes_the_scenarios_that_apply_to_any_server(peer, ours, version, tmp_path):
    # One run of them all costs less than a process for each. The others fail, so the exit code says nothing.
    options = ["--url", f"{ours.team}/mcp", "--suite", "all", "--spec-version", version, "--output-dir", tmp_path]
    peer("conformance").run("conformance", "server", *options, codes=(0, 1))
    faults = {}
    for scenario in SCENARIOS[version]:
        (report,) = tmp_path.glob(f"server-{scenario}-2*/checks.json")
        checks = json.loads(report.read_text())
        assert "SUCCESS" in [check["status"] for check in checks], scenario
        faults |= {c["id"]: c.get("errorMessage", "") for c in checks if c["status"] in ("FAILURE", "WARNING")}
    assert faults.keys() == INAPPLICABLE[version].keys(), faults
    assert all(said in faults[check] for check, said in INAPPLICABLE[version].items()), faults
