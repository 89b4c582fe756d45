name: finance
description: The finance department. Answers questions on spending, budgets and costs.

agents:
  accountant:
    builtin: analyst
    skills: [Spending and budget by department]
