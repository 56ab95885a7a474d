export * from "./scripted-model/index.js";
export { type TestEvent, type TestPast, type TestResult, testHook } from "./test-hook.js";
