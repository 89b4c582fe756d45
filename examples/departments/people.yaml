name: people
description: The people department. Answers questions on holidays, leave and working from home.

agents:
  handbook:
    builtin: docs
    skills: [Days of holiday and sick leave, Working from home]
