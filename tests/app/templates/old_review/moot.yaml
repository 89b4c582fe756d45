name: review
description: >-
  Reviews the uncommitted git changes with several coding assistants and linters, and merges their findings.
  Ask again in the same thread to discuss the findings, or in a new one for a new review.

agents:
  # Each assistant that is installed sends the diff to its provider, on your account. It may only read, and starts no
  # MCP server, since Moot could be one. Give `enabled: false` to one that you lack or do not want.
  claude:
    description: Claude Code
    command: [claude, --print, --tools, "Read,Grep,Glob", --strict-mcp-config, --setting-sources, user,
              --no-session-persistence]
    internal: true
  codex:  # It skips your config.toml, so add --model here if you chose one there.
    description: Codex
    command: [codex, exec, --sandbox, read-only, --ignore-user-config, --ephemeral, --color, never, "-"]
    internal: true
  gemini:  # It refuses a folder until you have trusted it there. No MCP server is called "none".
    description: Gemini
    command: [gemini, --policy, gemini-read-only.toml, --allowed-mcp-server-names, none, --extensions, none,
              --prompt, Do as asked above.]
    internal: true
  changes: {python: "moot_review:changes"}
  linters: {python: "moot_review:lint", internal: true}
  merger: {python: "moot_review:merge", internal: true}

flows:
  main:
    sequence:
      - changes
      - when: changes.data.files
        route: [claude, codex, gemini, linters]  # All at once. If one fails, the others' findings still come.
        top: 4
        by:
          - {when: "'claude' in changes.data.assistants", to: claude}
          - {when: "'codex' in changes.data.assistants", to: codex}
          - {when: "'gemini' in changes.data.assistants", to: gemini}
          - {when: changes.data.files, to: linters}
        merge: merger
        input: |
          Review the diff below for bugs, security flaws and missing tests. Change no file.
          Write each finding on one line, as `path:line: what is wrong`. If there is none, write `No findings.`
          The author asks: {{ request }}

          {{ changes.data.diff }}

    # Later requests in the thread go to the first assistant that works, so nothing is reviewed twice.
    followup:
      call: claude
      fallback: {call: codex, fallback: gemini}
      input: |
        Answer the question about this code review. Do not review again, and change no file.

        {{ history }}

        The question: {{ request }}
