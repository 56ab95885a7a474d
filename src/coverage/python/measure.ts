import { measure } from "../measure.js";
import type { FrameworkReport } from "../report.js";
import { pythonDriver } from "./driver.js";
import type { Installed } from "./interpreter.js";

export async function measurePython({ name, version, framework, interpreter }: Installed): Promise<FrameworkReport> {
  const driver = pythonDriver(framework, interpreter);
  try {
    return { name, version, ...(await measure(driver)) };
  } finally {
    driver.close();
  }
}
