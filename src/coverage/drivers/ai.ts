import * as mcp from "@ai-sdk/mcp";
import * as openai from "@ai-sdk/openai";
import * as ai from "ai";
import { aiDriver } from "./ai-driver.js";

export default aiDriver({ ai, openai, mcp }, "agent");
