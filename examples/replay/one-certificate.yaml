version: 1
hooks:
  - name: one-certificate
    event: tool_start
    tool: book_reservation
    when: args.payment_methods.filter(p, p.payment_id.startsWith("certificate_")).size() > 1
    deny: A booking can use at most one travel certificate.
