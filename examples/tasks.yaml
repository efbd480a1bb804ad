# A night's work on two repositories that sit beside this file. Queue it with:
#   bifrost submit --file tasks.yaml --at 22:00
defaults:
  cwd: shop
  worktree: true
  copy: [node_modules]
  verify: npm test
  max-cost: 5

tasks:
  flaky: Find out why checkout.spec.ts fails one time in ten, and fix the cause.

  schema:
    prompt: Add a table of gift cards, with a code, a balance and an expiry date.
    priority: 1

  redeem:
    prompt: Let a customer pay with a gift card at the checkout.
    after: schema
    inherit: [branch, output]

  retries:
    cwd: billing
    title: Retry declined payments
    prompt: |
      Retry a declined payment after 1, 3 and 7 days.
      Never charge twice: see the idempotency keys in src/charge.ts.
    timeout: 1h

  router:
    topic: What must we change for the next major version of our router?
    worktree: false
    verify: false
