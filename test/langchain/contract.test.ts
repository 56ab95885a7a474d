import driver from "../../src/coverage/drivers/langchain.js";
import { contract } from "../contract/contract.js";

contract(driver);
