import driver from "../../src/coverage/drivers/openai-agents.js";
import { contract } from "./contract.js";

contract(driver);
