import driver from "../../src/coverage/drivers/adk.js";
import { contract } from "../contract/contract.js";

contract(driver);
