import type { HttpBindings } from "@hono/node-server";
import type { MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { secureHeaders } from "hono/secure-headers";
import { formatCount } from "../core/text.js";
import { refuse } from "./refusal.js";
import { type Caller, may, type Permission, type Tokens } from "./tokens.js";

export interface Env {
  Bindings: HttpBindings;
  Variables: { caller: Caller };
}

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

/** An address or name as a URL spells it. */
export function urlHost(host: string): string {
  const plain = host.replace(/^::ffff:(?=\d+\.)/, "").toLowerCase();
  return plain.includes(":") ? `[${plain}]` : plain;
}

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'none'"],
    scriptSrc: ["'self'"],
    styleSrc: ["'self'"],
    imgSrc: ["'self'"],
    connectSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    requireTrustedTypesFor: ["'script'"],
  },
  xFrameOptions: "DENY",
  // It would bind every subdomain of the user's site, and TLS is the proxy's business.
  strictTransportSecurity: false,
});

/**
 * A foreign Host is a page that has pointed its own name at this machine, and a foreign Origin a
 * page that calls across sites. Host may have any port, because tunnels and containers change it.
 */
export function ownSiteOnly(host: string, publicUrls: readonly URL[]): MiddlewareHandler<Env> {
  const names = new Set([...loopbackNames, urlHost(host), ...publicUrls.map((url) => url.hostname)]);
  const origins = new Set(publicUrls.map((url) => url.origin));
  const fix = "If it is the server's own, start the server with --public-url.";
  return async (c, next) => {
    const given = c.req.header("host")?.toLowerCase() ?? "";
    const name = given.replace(/:\d+$/, "");
    if (!names.has(name) && name !== urlHost(c.env.incoming.socket.localAddress ?? host)) {
      return refuse(c, "forbidden", `The Host header names another site. ${fix}`);
    }
    const origin = c.req.header("origin");
    // A name that is published over TLS must not also be trusted without it.
    const direct = origin === `http://${given}` && !publicUrls.some((url) => url.host === given);
    if (origin !== undefined && !direct && !origins.has(origin)) {
      return refuse(c, "forbidden", `The Origin header names another site. ${fix}`);
    }
    return next();
  };
}

export function authenticate(tokens: Tokens): MiddlewareHandler<Env> {
  return async (c, next) => {
    const token = /^Bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
    const caller = token === undefined ? undefined : tokens.identify(token);
    if (!caller) {
      c.header("www-authenticate", "Bearer");
      const problem = token === undefined ? "Send a token" : "The server does not know this token. Send another";
      return refuse(c, "unauthorized", `${problem}, in the header "Authorization: Bearer TOKEN".`);
    }
    c.set("caller", caller);
    return next();
  };
}

export function needs(permission: Permission): MiddlewareHandler<Env> {
  return async (c, next) => {
    const { caller } = c.var;
    if (may(caller, permission)) return next();
    return refuse(c, "forbidden", `This needs a token with the role ${permission}. Yours has the role ${caller.role}.`);
  };
}

export function bodyUpTo(maxSize: number): MiddlewareHandler<Env> {
  const message = `The body is over the limit of ${formatCount(maxSize)} bytes.`;
  const limit = bodyLimit({ maxSize, onError: (c) => refuse(c, "too_large", message) });
  return (c, next) => {
    // Without a length, bodyLimit copies the request, and the real Request cannot copy the Node adapter's stand-in.
    if (!c.req.header("content-length") && c.req.raw.body) {
      const { url, method, headers, body, signal } = c.req.raw;
      c.req.raw = new Request(url, { method, headers, body, signal, duplex: "half" } as RequestInit);
    }
    return limit(c, next);
  };
}
