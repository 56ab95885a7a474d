version: 1
prices:
  demo: { input: 2, output: 8 }
hooks:
  - use: budget
    name: pro-cap
    when: has(tags.plan) && tags.plan == "pro"
    with: { usd: 5, per: tenant, window: day }
  - use: budget
    name: free-cap
    when: '!has(tags.plan) || tags.plan != "pro"'
    with: { usd: 1, per: tenant, window: day }
