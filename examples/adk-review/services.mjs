// The systems that a review talks to, in memory. The projects are made up, and the delay is simulated.
import { setTimeout as sleep } from "node:timers/promises";

export const catalog = [
  { id: "shared-database", sign: "share one database", severity: "high" },
  { id: "secrets-in-code", sign: "keys are in the repository", severity: "high" },
  { id: "no-timeouts", sign: "calls have no timeout", severity: "medium" },
  { id: "manual-deploys", sign: "deployed by hand", severity: "medium" },
];

export const projects = [
  ["Checkout", "Three services share one database, and calls have no timeout."],
  ["Search", "A stateless service over a replicated index."],
  ["Invoices", "A nightly job that is deployed by hand."],
  ["Catalogue", "A read-only API behind a cache."],
  ["Payroll", "A monolith whose keys are in the repository."],
  ["Shipping", "It asks four carriers for rates, and the calls have no timeout."],
  ["Reviews", "A queue and two idempotent workers."],
  ["Loyalty", "Points and coupons share one database and are deployed by hand."],
  ["Avatars", "Functions that resize images from a bucket."],
  ["Returns", "A form and a worker, deployed by hand. Its calls have no timeout."],
  ["Status", "Static pages that a pipeline rebuilds."],
  ["Fraud", "A scoring service. Its vendor keys are in the repository."],
].map(([name, design], at) => ({ projectId: `p${at + 1}`, name, design }));

export function createServices() {
  const effects = { audit: [], uploads: [], emails: [] };
  const slow = (work) => (args) => sleep(10).then(() => work(args));
  const find = (projectId) => projects.find((project) => project.projectId === projectId);
  return {
    effects,
    getProject: slow(({ projectId }) => find(projectId)),
    getOwner: slow(({ projectId }) => ({ owner: `${find(projectId).name.toLowerCase()}-team@example.com` })),
    getCatalog: slow(() => ({ catalog })),
    getGuidelines: slow(() => ({ guidelines: "Fix the most severe problem first. Ask for one change at a time." })),
    writeAudit: slow(({ projectId, decision }) => {
      effects.audit.push({ projectId, decision });
      return { written: true };
    }),
    uploadReport: slow(({ projectId, title }) => {
      effects.uploads.push({ projectId, title });
      return { url: `https://reviews.example.com/${projectId}` };
    }),
    sendEmail: slow(({ to, body }) => {
      effects.emails.push({ to, body });
      return { sent: true };
    }),
  };
}
