export const maxPayloadBytes = 16 * 1024 * 1024;
export const maxDepth = 200;
export const maxContinuations = 32;
export const maxPastCalls = 1000;
export const maxPastResultChars = 1024;
/** Node fires a longer timer at once. */
export const maxTimerMs = 2 ** 31 - 1;
