CREATE TABLE public.hookplane_approvals (
    id text NOT NULL COLLATE pg_catalog."C",
    session_id text COLLATE pg_catalog."C",
    run_id text COLLATE pg_catalog."C",
    fingerprint text COLLATE pg_catalog."C",
    status text COLLATE pg_catalog."C",
    created_at double precision,
    expires_at double precision,
    revision bigint,
    body text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_calls (
    "position" bigint NOT NULL,
    "time" double precision,
    session_id text COLLATE pg_catalog."C",
    agent text COLLATE pg_catalog."C",
    tags text COLLATE pg_catalog."C",
    model text COLLATE pg_catalog."C",
    tool text COLLATE pg_catalog."C",
    model_call bigint,
    unpriced bigint,
    failed bigint,
    denied bigint,
    duration_us bigint,
    first_token_us bigint,
    input_tokens double precision,
    output_tokens double precision,
    cost_usd double precision
);
CREATE TABLE public.hookplane_meta (
    id bigint NOT NULL,
    format bigint,
    fingerprint_key text COLLATE pg_catalog."C",
    key_check text COLLATE pg_catalog."C",
    "position" bigint,
    version bigint,
    ends text COLLATE pg_catalog."C",
    seal text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_payloads (
    hash text NOT NULL COLLATE pg_catalog."C",
    body text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_pruned (
    id bigint NOT NULL,
    session_id text COLLATE pg_catalog."C",
    n bigint,
    hash text COLLATE pg_catalog."C",
    "time" double precision,
    pruned_at double precision
);
CREATE TABLE public.hookplane_records (
    "position" bigint NOT NULL,
    session_id text COLLATE pg_catalog."C",
    run_id text COLLATE pg_catalog."C",
    span_id text COLLATE pg_catalog."C",
    type text COLLATE pg_catalog."C",
    "time" double precision,
    agent text COLLATE pg_catalog."C",
    tool text COLLATE pg_catalog."C",
    hooked bigint,
    n bigint,
    prev text COLLATE pg_catalog."C",
    hash text COLLATE pg_catalog."C",
    refs text COLLATE pg_catalog."C",
    body text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_runs (
    "position" bigint NOT NULL,
    run_id text COLLATE pg_catalog."C",
    session_id text COLLATE pg_catalog."C",
    "time" double precision,
    last_time double precision,
    status text COLLATE pg_catalog."C",
    open_spans bigint,
    owner text COLLATE pg_catalog."C",
    seen_at double precision,
    facets text COLLATE pg_catalog."C",
    search text COLLATE pg_catalog."C",
    summary text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_scopes (
    scope text NOT NULL COLLATE pg_catalog."C",
    session_id text COLLATE pg_catalog."C",
    first_version bigint,
    "time" double precision
);
CREATE TABLE public.hookplane_sessions (
    session_id text NOT NULL COLLATE pg_catalog."C",
    n bigint,
    hash text COLLATE pg_catalog."C",
    "time" double precision
);
CREATE TABLE public.hookplane_state (
    scope text NOT NULL COLLATE pg_catalog."C",
    key text NOT NULL COLLATE pg_catalog."C",
    version bigint,
    long_key text COLLATE pg_catalog."C",
    value text COLLATE pg_catalog."C"
);
CREATE TABLE public.hookplane_uses (
    session_id text NOT NULL COLLATE pg_catalog."C",
    hash text NOT NULL COLLATE pg_catalog."C",
    body text COLLATE pg_catalog."C"
);
INSERT INTO public.hookplane_approvals VALUES ('apr_3848f7f2f96cbef6', 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '38da26b2f2c2061832a0cdff4101c86f', 'open', 1798232941798, 1798319341798, 1, '{"fingerprint":"38da26b2f2c2061832a0cdff4101c86f","args":{"amount":500},"masked":false,"sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","spanId":"8d1e174fdc13dd18-007","event":"tool_start","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"tool":"refund","callId":"8d1e174fdc13dd18-007","reason":"Large refund","asks":[{"hook":"big","reason":"Large refund"}],"policy":"c5e4151be58d3044f69575a690cd8105d342d2b56aba352418d381b9baaba545","id":"apr_3848f7f2f96cbef6","createdAt":1798232941798,"expiresAt":1798319341798,"status":"open","revision":1}');
INSERT INTO public.hookplane_calls VALUES (4, 1798232941711, 'sample', 'triage', '{"tenant":"acme"}', 'gpt-4o', NULL, 1, 0, 0, 0, 605, NULL, 1000, 100, 0.0035);
INSERT INTO public.hookplane_calls VALUES (6, 1798232941768, 'sample', 'triage', '{"tenant":"acme"}', 'gpt-4o', NULL, 1, 0, 0, 0, 114, NULL, 1000, 100, 0.0035);
INSERT INTO public.hookplane_calls VALUES (8, 1798232941783, 'sample', 'triage', '{"tenant":"acme"}', NULL, 'lookup', 0, 0, 0, 0, 203, NULL, NULL, NULL, NULL);
INSERT INTO public.hookplane_calls VALUES (10, 1798232941791, 'sample', 'triage', '{"tenant":"acme"}', NULL, 'delete', 0, 0, 0, 1, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.hookplane_calls VALUES (16, 1798232941876, 'sample', 'billing', '{"tenant":"acme"}', NULL, 'refund', 0, 0, 0, 0, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.hookplane_meta VALUES (1, 1, 'f235d691c96aef717bfebd85a5856905881c89b4d89f71de7b9facf18eaa6a8e', NULL, 20, 5, '68fabc34ef741ec9e68caa96dd619ac21788b58373717df25a35bff101338ce2', '6d262f195595b87053b231d2603eae6309c3685affe42505c5fde6ac7cad9d1b');
INSERT INTO public.hookplane_payloads VALUES ('UctFnfOa5hy6yABkxgktOTQ1kr1UJKCY-SIMJyHTpQo', '"Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. Help the customer. "');
INSERT INTO public.hookplane_payloads VALUES ('TUEIIusLCwjgrX0FmiEMcst0YTSi9Q2nIIC5A_lwRKM', '{"role":"user","parts":[{"type":"text","content":"Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. Refund order 17. "}]}');
INSERT INTO public.hookplane_records VALUES (1, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'run_start', 1798232941466, 'triage', NULL, 1, 1, '0000000000000000000000000000000000000000000000000000000000000000', '71c963e0679a8bd56a066944dc7b9abdf499df89004745dd81eca8169def5e8e', NULL, '{"type":"run_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":0,"time":1798232941466,"spanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"hookMs":{"load":75.824},"hooks":["no-delete","load","short","big","again","broken"],"input":"Refund order 17","policy":"c5e4151be58d3044f69575a690cd8105d342d2b56aba352418d381b9baaba545","version":1}');
INSERT INTO public.hookplane_records VALUES (2, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-000', 'agent_start', 1798232941602, 'triage', NULL, 0, 2, '71c963e0679a8bd56a066944dc7b9abdf499df89004745dd81eca8169def5e8e', '0224ca0db36a62b2d2f7c5d167c261ba41b39ac003068047aed0cf30843ac7aa', NULL, '{"type":"agent_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":1,"time":1798232941602,"spanId":"8d1e174fdc13dd18-000","parentSpanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"input":"Refund order 17","version":1}');
INSERT INTO public.hookplane_records VALUES (3, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-001', 'llm_start', 1798232941603, 'triage', NULL, 0, 3, '0224ca0db36a62b2d2f7c5d167c261ba41b39ac003068047aed0cf30843ac7aa', '3ad4098d7d6ff0438f8d2641af9e263ecba6f729908bf7d31ccee6c18512afaf', '{"instructions":"UctFnfOa5hy6yABkxgktOTQ1kr1UJKCY-SIMJyHTpQo","messages":["GSASQ12nVBsF6v_uO5mZMlf74Zjfcg3C7n7wO68HYjQ"]}', '{"type":"llm_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":2,"time":1798232941603,"spanId":"8d1e174fdc13dd18-001","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"instructions":null,"messages":null,"model":"gpt-4o","provider":"openai","tools":[],"version":1}');
INSERT INTO public.hookplane_records VALUES (4, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-001', 'llm_end', 1798232941711, 'triage', NULL, 0, 4, '3ad4098d7d6ff0438f8d2641af9e263ecba6f729908bf7d31ccee6c18512afaf', 'ae3f3bcf845beb432ddadd1ef9adac051bb6709ef52e31e565c4c5865e58259c', NULL, '{"type":"llm_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":3,"time":1798232941711,"spanId":"8d1e174fdc13dd18-001","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"costUsd":0.0035,"decisions":[],"durationMs":0.605,"model":"gpt-4o","provider":"openai","status":"ok","text":"Looking.","toolCalls":[],"usage":{"inputTokens":1000,"outputTokens":100},"version":1}');
INSERT INTO public.hookplane_records VALUES (5, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-002', 'llm_start', 1798232941738, 'triage', NULL, 0, 5, 'ae3f3bcf845beb432ddadd1ef9adac051bb6709ef52e31e565c4c5865e58259c', '1a152d20dc76953585442257713a0787a2ac5eb4c684d1c05df08c013f6e605a', '{"instructions":"UctFnfOa5hy6yABkxgktOTQ1kr1UJKCY-SIMJyHTpQo","messages":["aFvCm_k4XFqSC8PvS61bwrXspbKa4ASergazmF72Hb4"]}', '{"type":"llm_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":4,"time":1798232941738,"spanId":"8d1e174fdc13dd18-002","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"instructions":null,"messages":null,"model":"gpt-4o","provider":"openai","tools":[],"version":1}');
INSERT INTO public.hookplane_records VALUES (6, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-002', 'llm_end', 1798232941768, 'triage', NULL, 0, 6, '1a152d20dc76953585442257713a0787a2ac5eb4c684d1c05df08c013f6e605a', '663a8019cc43c7b07146742d890f768a1ee3056b92cb7ed804fb0b3137ed6514', NULL, '{"type":"llm_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":5,"time":1798232941768,"spanId":"8d1e174fdc13dd18-002","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"costUsd":0.0035,"decisions":[],"durationMs":0.114,"model":"gpt-4o","provider":"openai","status":"ok","text":"Done.","toolCalls":[],"usage":{"inputTokens":1000,"outputTokens":100},"version":1}');
INSERT INTO public.hookplane_records VALUES (7, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-003', 'tool_start', 1798232941781, 'triage', 'lookup', 0, 7, '663a8019cc43c7b07146742d890f768a1ee3056b92cb7ed804fb0b3137ed6514', '2e3acc46f1a770d0a0e0f0af4943f2fda99a7e3ac1f3a478cde780a9233126e8', NULL, '{"type":"tool_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":6,"time":1798232941781,"spanId":"8d1e174fdc13dd18-003","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"args":{"id":"a\u0000b","password":"[secret:password:ae0a326bf011]"},"callId":"8d1e174fdc13dd18-003","decisions":[],"tool":"lookup","version":1}');
INSERT INTO public.hookplane_records VALUES (8, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-003', 'tool_end', 1798232941783, 'triage', 'lookup', 1, 8, '2e3acc46f1a770d0a0e0f0af4943f2fda99a7e3ac1f3a478cde780a9233126e8', '11ccd84ba55d11838ce54afb0f879fbc398def1b56b803d96c7c498a7ab0a118', NULL, '{"type":"tool_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":7,"time":1798232941783,"spanId":"8d1e174fdc13dd18-003","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"args":{"id":"a\u0000b","password":"[secret:password:ae0a326bf011]"},"callId":"8d1e174fdc13dd18-003","decisions":[{"hook":"short","decision":"rewrite","shadow":false,"ms":0.197}],"durationMs":0.203,"hookMs":{"short":0.197},"originals":{"result":{"length":4,"fingerprint":"d6b6e0acf134c859e81952e5190c4b0f"}},"result":"short","status":"ok","tool":"lookup","version":1}');
INSERT INTO public.hookplane_records VALUES (9, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-004', 'tool_start', 1798232941783, 'triage', 'delete', 1, 9, '11ccd84ba55d11838ce54afb0f879fbc398def1b56b803d96c7c498a7ab0a118', '4784db2355543fb61986a8f98a37370c561eddde6919a50aac7741c16b9fa7a4', NULL, '{"type":"tool_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":8,"time":1798232941783,"spanId":"8d1e174fdc13dd18-004","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"args":{},"callId":"8d1e174fdc13dd18-004","decisions":[{"hook":"no-delete","decision":"deny","shadow":false,"ms":0.087,"reason":"Not allowed"}],"hookMs":{"no-delete":0.087},"tool":"delete","version":1}');
INSERT INTO public.hookplane_records VALUES (10, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-004', 'tool_end', 1798232941791, 'triage', 'delete', 0, 10, '4784db2355543fb61986a8f98a37370c561eddde6919a50aac7741c16b9fa7a4', '944c5543b5c4315807aee4f8f78e2cd180eee686821daa44de87d728f380a6b9', NULL, '{"type":"tool_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":9,"time":1798232941791,"spanId":"8d1e174fdc13dd18-004","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"args":{},"callId":"8d1e174fdc13dd18-004","decisions":[],"durationMs":0,"result":"Not allowed","status":"denied","tool":"delete","version":1}');
INSERT INTO public.hookplane_records VALUES (11, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-005', 'handoff', 1798232941791, 'triage', NULL, 0, 11, '944c5543b5c4315807aee4f8f78e2cd180eee686821daa44de87d728f380a6b9', '1c6ce6a04c9b79a965cbe0a96fcf337a60bbf25646a3955f57ca5d92688f6d31', NULL, '{"type":"handoff","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":10,"time":1798232941791,"spanId":"8d1e174fdc13dd18-005","parentSpanId":"8d1e174fdc13dd18-000","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"from":"triage","outcome":"ok","to":"billing","version":1}');
INSERT INTO public.hookplane_records VALUES (12, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-000', 'agent_end', 1798232941797, 'triage', NULL, 0, 12, '1c6ce6a04c9b79a965cbe0a96fcf337a60bbf25646a3955f57ca5d92688f6d31', '27c9e55c6aa8b8c6c41ff60ce41e4d971ea0ff12b6e9bc7dcaa2fff9d02e6d6c', NULL, '{"type":"agent_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":11,"time":1798232941797,"spanId":"8d1e174fdc13dd18-000","parentSpanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"durationMs":194.52,"status":"ok","version":1}');
INSERT INTO public.hookplane_records VALUES (13, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-006', 'agent_start', 1798232941797, 'billing', NULL, 0, 13, '27c9e55c6aa8b8c6c41ff60ce41e4d971ea0ff12b6e9bc7dcaa2fff9d02e6d6c', '4b6cd1f0a850639ffbf1324facf426069462b1463ee4ef7c77eb5a729346189b', NULL, '{"type":"agent_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":12,"time":1798232941797,"spanId":"8d1e174fdc13dd18-006","parentSpanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"decisions":[],"input":"Refund order 17","version":1}');
INSERT INTO public.hookplane_records VALUES (14, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-008', 'hook_error', 1798232941799, 'triage', NULL, 1, 14, '4b6cd1f0a850639ffbf1324facf426069462b1463ee4ef7c77eb5a729346189b', 'd7cd7e1611b55575aef55233c8758af2f0ff123a5af595fe30ee7542844cd657', NULL, '{"type":"hook_error","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":10,"time":1798232941799,"spanId":"8d1e174fdc13dd18-008","parentSpanId":"8d1e174fdc13dd18-005","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"decisions":[],"error":{"name":"Error","message":"Broken"},"event":"handoff","hook":"broken","version":1}');
INSERT INTO public.hookplane_records VALUES (15, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-007', 'tool_start', 1798232941797, 'billing', 'refund', 1, 15, 'd7cd7e1611b55575aef55233c8758af2f0ff123a5af595fe30ee7542844cd657', 'becd2e937236f19a786c967ce3d086f0f4add0af203490de33e2a32bea192953', NULL, '{"type":"tool_start","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":13,"time":1798232941797,"spanId":"8d1e174fdc13dd18-007","parentSpanId":"8d1e174fdc13dd18-006","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"args":{"amount":500},"callId":"8d1e174fdc13dd18-007","decisions":[{"hook":"big","decision":"ask","shadow":false,"ms":0.062,"reason":"Large refund","approval":{"id":"apr_3848f7f2f96cbef6","outcome":"pending"}}],"hookMs":{"big":0.062},"tool":"refund","version":1}');
INSERT INTO public.hookplane_records VALUES (16, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-007', 'tool_end', 1798232941876, 'billing', 'refund', 0, 16, 'becd2e937236f19a786c967ce3d086f0f4add0af203490de33e2a32bea192953', '4befaf8875593535bf072a9157e98afa8eb1bf5382faa8898effc3f2ff5b7199', NULL, '{"type":"tool_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":14,"time":1798232941876,"spanId":"8d1e174fdc13dd18-007","parentSpanId":"8d1e174fdc13dd18-006","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"args":{"amount":500},"callId":"8d1e174fdc13dd18-007","decisions":[],"durationMs":0,"result":"This has not run: it is waiting for a person''s approval (request apr_3848f7f2f96cbef6). Large refund","status":"pending","tool":"refund","version":1}');
INSERT INTO public.hookplane_records VALUES (17, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-009', 'stop', 1798232941876, 'billing', NULL, 1, 17, '4befaf8875593535bf072a9157e98afa8eb1bf5382faa8898effc3f2ff5b7199', '4704409ef2999bb8e73c20e2d812a189b0717471fc9230ab140d1a6c6f83a8ab', NULL, '{"type":"stop","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":15,"time":1798232941876,"spanId":"8d1e174fdc13dd18-009","parentSpanId":"8d1e174fdc13dd18-006","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"continuations":0,"decisions":[{"hook":"again","decision":"block","shadow":false,"ms":0.055,"reason":"Once more"}],"hookMs":{"again":0.055},"outcome":"blocked","output":"Done.","version":1}');
INSERT INTO public.hookplane_records VALUES (18, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-00a', 'stop', 1798232941877, 'billing', NULL, 1, 18, '4704409ef2999bb8e73c20e2d812a189b0717471fc9230ab140d1a6c6f83a8ab', '39711c9ae00942d6cbef21f327b5574c040e2815eb55997af9a268af171407eb', NULL, '{"type":"stop","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":16,"time":1798232941877,"spanId":"8d1e174fdc13dd18-00a","parentSpanId":"8d1e174fdc13dd18-006","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"continuations":1,"decisions":[],"hookMs":{"again":0.005},"outcome":"ok","output":"Done.","version":1}');
INSERT INTO public.hookplane_records VALUES (19, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '8d1e174fdc13dd18-006', 'agent_end', 1798232941877, 'billing', NULL, 0, 19, '39711c9ae00942d6cbef21f327b5574c040e2815eb55997af9a268af171407eb', '7559e612bd23789db052755b479074f1a40ed82ffe2453f7ea59b3f4795d322d', NULL, '{"type":"agent_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":17,"time":1798232941877,"spanId":"8d1e174fdc13dd18-006","parentSpanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"billing","tags":{"tenant":"acme"},"decisions":[],"durationMs":79.863,"output":"Done.","status":"ok","version":1}');
INSERT INTO public.hookplane_records VALUES (20, 'sample', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'run_end', 1798232941877, 'triage', NULL, 0, 20, '7559e612bd23789db052755b479074f1a40ed82ffe2453f7ea59b3f4795d322d', '35325427686558addda8b8956895fc2e3e37a2b94b16688d39bc6e2f8585fee4', NULL, '{"type":"run_end","sessionId":"sample","runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","seq":18,"time":1798232941877,"spanId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"costUsd":0.007,"decisions":[],"durationMs":411.352,"output":"Done.","status":"ok","usage":{"inputTokens":2000,"outputTokens":200},"version":1}');
INSERT INTO public.hookplane_runs VALUES (1, '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'sample', 1798232941466, 1798232941877, 'ok', 0, NULL, NULL, '
["agent","triage"]
["tool","lookup"]
["decision","rewrite"]
["tool","delete"]
["decision","deny"]
["agent","billing"]
["tool","refund"]
["decision","ask"]
["decision","block"]
["tag","tenant","acme"]
', '9e88e0b6-dbc9-4b1d-886f-8134bdd642ba
sample
triage
refund order 17
tenant=acme', '{"runId":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","sessionId":"sample","framework":"hookplane","agent":"triage","tags":{"tenant":"acme"},"status":"ok","time":1798232941466,"modelCalls":2,"toolCalls":3,"unpricedCalls":0,"decisions":{"rewrite":1,"deny":1,"ask":1,"block":1},"preview":"Refund order 17","inputTokens":2000,"outputTokens":200,"costUsd":0.007,"durationMs":411.352}');
INSERT INTO public.hookplane_scopes VALUES ('shared/policy/c5e4151be58d3044f69575a690cd8105d342d2b56aba352418d381b9baaba545', NULL, 1, 1798232941490);
INSERT INTO public.hookplane_scopes VALUES ('session/sample', 'sample', 2, 1798232941514);
INSERT INTO public.hookplane_scopes VALUES ('artifact/art_68c5ec8dcdbc99af768da33af60bd153', 'sample', 3, 1798232941588);
INSERT INTO public.hookplane_scopes VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'sample', 4, 1798232941852);
INSERT INTO public.hookplane_scopes VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', NULL, 4, 1798232941852);
INSERT INTO public.hookplane_scopes VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', NULL, 4, 1798232941852);
INSERT INTO public.hookplane_scopes VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', NULL, 4, 1798232941852);
INSERT INTO public.hookplane_scopes VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', NULL, 4, 1798232941852);
INSERT INTO public.hookplane_sessions VALUES ('sample', 20, '35325427686558addda8b8956895fc2e3e37a2b94b16688d39bc6e2f8585fee4', 1798232941877);
INSERT INTO public.hookplane_state VALUES ('shared/policy/c5e4151be58d3044f69575a690cd8105d342d2b56aba352418d381b9baaba545', 'policy', 1, NULL, '{"text":"version: 1\nhooks:\n  - { name: no-delete, event: tool_start, tool: delete, deny: Not allowed }\n","modules":[]}');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'once/[\\\"\\\",\\\"plan\\\"]', 2, NULL, '{"value":"pro"}');
INSERT INTO public.hookplane_state VALUES ('artifact/art_68c5ec8dcdbc99af768da33af60bd153', 'value', 3, NULL, '{"note":"kept whole"}');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'state/plan', 3, NULL, '"pro"');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'state/kept', 3, NULL, '"art_68c5ec8dcdbc99af768da33af60bd153"');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'modelCalls', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'replies', 4, NULL, '2');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'tokens', 4, NULL, '2200');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'usd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'own/inputTokens', 4, NULL, '2000');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'own/outputTokens', 4, NULL, '200');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'own/costUsd', 4, NULL, '0.007');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'firstCalls', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'count/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'call/8d1e174fdc13dd18-003', 4, NULL, '{"id":"8d1e174fdc13dd18-003","run":"9e88e0b6-dbc9-4b1d-886f-8134bdd642ba","n":1798232941781000,"tool":"lookup","args":{"id":"a\u0000b","password":"[secret:password:ae0a326bf011]"},"status":"ok","result":"short"}');
INSERT INTO public.hookplane_state VALUES ('session/sample', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/all', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25T21', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12-25', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('shared/tag/[\\\"tenant\\\",\\\"acme\\\"]/2026-12', 'ok/lookup', 4, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'continuations', 5, NULL, '1');
INSERT INTO public.hookplane_state VALUES ('run/9e88e0b6-dbc9-4b1d-886f-8134bdd642ba', 'blocks/again', 5, NULL, '1');
INSERT INTO public.hookplane_uses VALUES ('sample', 'UctFnfOa5hy6yABkxgktOTQ1kr1UJKCY-SIMJyHTpQo', NULL);
INSERT INTO public.hookplane_uses VALUES ('sample', 'TUEIIusLCwjgrX0FmiEMcst0YTSi9Q2nIIC5A_lwRKM', NULL);
INSERT INTO public.hookplane_uses VALUES ('sample', 'GSASQ12nVBsF6v_uO5mZMlf74Zjfcg3C7n7wO68HYjQ', 'TUEIIusLCwjgrX0FmiEMcst0YTSi9Q2nIIC5A_lwRKM');
INSERT INTO public.hookplane_uses VALUES ('sample', 'WqoA_m_Qfk7ia_qYfw9NoCNOBwdk5J_S1JjXQe8gLUo', '{"role":"assistant","parts":[{"type":"text","content":"Looking."}]}');
INSERT INTO public.hookplane_uses VALUES ('sample', 'aFvCm_k4XFqSC8PvS61bwrXspbKa4ASergazmF72Hb4', 'WqoA_m_Qfk7ia_qYfw9NoCNOBwdk5J_S1JjXQe8gLUoGSASQ12nVBsF6v_uO5mZMlf74Zjfcg3C7n7wO68HYjQ');
ALTER TABLE ONLY public.hookplane_approvals
    ADD CONSTRAINT hookplane_approvals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hookplane_calls
    ADD CONSTRAINT hookplane_calls_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.hookplane_meta
    ADD CONSTRAINT hookplane_meta_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hookplane_payloads
    ADD CONSTRAINT hookplane_payloads_pkey PRIMARY KEY (hash);
ALTER TABLE ONLY public.hookplane_pruned
    ADD CONSTRAINT hookplane_pruned_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.hookplane_records
    ADD CONSTRAINT hookplane_records_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.hookplane_runs
    ADD CONSTRAINT hookplane_runs_pkey PRIMARY KEY ("position");
ALTER TABLE ONLY public.hookplane_scopes
    ADD CONSTRAINT hookplane_scopes_pkey PRIMARY KEY (scope);
ALTER TABLE ONLY public.hookplane_sessions
    ADD CONSTRAINT hookplane_sessions_pkey PRIMARY KEY (session_id);
ALTER TABLE ONLY public.hookplane_state
    ADD CONSTRAINT hookplane_state_pkey PRIMARY KEY (scope, key);
ALTER TABLE ONLY public.hookplane_uses
    ADD CONSTRAINT hookplane_uses_pkey PRIMARY KEY (session_id, hash);
CREATE INDEX hookplane_approvals_fingerprint ON public.hookplane_approvals USING btree (fingerprint);
CREATE INDEX hookplane_approvals_run ON public.hookplane_approvals USING btree (run_id);
CREATE INDEX hookplane_approvals_session ON public.hookplane_approvals USING btree (session_id);
CREATE INDEX hookplane_approvals_status ON public.hookplane_approvals USING btree (status, expires_at);
CREATE INDEX hookplane_calls_time ON public.hookplane_calls USING btree ("time");
CREATE INDEX hookplane_records_hooked ON public.hookplane_records USING btree ("position") WHERE (hooked = 1);
CREATE UNIQUE INDEX hookplane_records_identity ON public.hookplane_records USING btree (run_id, span_id, type);
CREATE INDEX hookplane_records_session ON public.hookplane_records USING btree (session_id, "position");
CREATE UNIQUE INDEX hookplane_runs_identity ON public.hookplane_runs USING btree (run_id, session_id);
CREATE INDEX hookplane_runs_owner ON public.hookplane_runs USING btree (owner) WHERE (owner IS NOT NULL);
CREATE INDEX hookplane_runs_session ON public.hookplane_runs USING btree (session_id, "time", "position");
CREATE INDEX hookplane_runs_time ON public.hookplane_runs USING btree ("time", "position");
CREATE INDEX hookplane_scopes_session ON public.hookplane_scopes USING btree (session_id);
CREATE INDEX hookplane_state_version ON public.hookplane_state USING btree (scope, version);
CREATE INDEX hookplane_uses_hash ON public.hookplane_uses USING btree (hash) WHERE (body IS NULL);
