import { eventTypes } from "../core/events.js";

export const recordTypes = [...eventTypes, "hook_error", "gap"];

/** How many records are read at once. A request holds its whole conversation, so a page of them can be large. */
export const storePage = 100;
