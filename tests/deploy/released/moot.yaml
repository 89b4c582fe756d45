agents:
  greeter: {command: [sh, greet.sh], env: {GREETING: "${GREETING}"}, description: Greets.}
  security: {builtin: security}
flows:
  main: {sequence: [security, greeter]}
