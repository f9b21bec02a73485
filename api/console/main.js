// Shows the sign-in form, or the view that the address names.

import { session, signedIn, signIn, signOut } from "./api.js";
import { h } from "./dom.js";
import { field, form, submit } from "./forms.js";
import { orderView, ordersView, refundsView } from "./orders.js";
import { pipelineView } from "./pipeline.js";
import { saleView } from "./sale.js";
import { address, button, failure, hint, toasts } from "./widgets.js";

/** @typedef {(query: Record<string, string>, left: AbortSignal) => Node[]} View */

/** @type {Map<string, {tab: string, view: View}>} */
const routes = new Map([
  ["", { tab: "Sale", view: saleView }],
  ["orders", { tab: "Orders", view: ordersView }],
  ["order", { tab: "Orders", view: orderView }],
  ["refunds", { tab: "Refunds", view: refundsView }],
  ["pipeline", { tab: "Pipeline", view: pipelineView }],
]);

const brand = () => h("h1", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), "flashsale");

let visit = new AbortController();

/** @param {string} [reason] why the token is asked for again */
function signInPage(reason) {
  const token = field("Admin token", "token", { type: "password", required: true, autocomplete: "current-password" });
  const help = hint(h("code", {}, "flashsale dev"), " prints it at its start. It is kept until you close this tab.");
  const body = form((filled) => signIn(filled.token.trim()), [token, help], submit("Sign in"));
  document.title = "Sign in · flashsale";
  document.body.replaceChildren(h("main", { class: "card sign-in" }, brand(), !!reason && failure(reason), body));
  token.control?.focus();
}

/** @param {Event} [event] */
function render(event) {
  visit.abort();
  visit = new AbortController();
  if (!signedIn()) return signInPage(event instanceof CustomEvent ? event.detail : undefined);

  const [, name = "", search] = /^#\/([a-z]*)\??(.*)/.exec(location.hash) ?? [];
  const route = routes.get(name);
  if (!route) return location.replace(address(""));
  const tabs = [...routes].filter(([path]) => path !== "order").map(([path, { tab }]) => h("a", { href: address(path), "aria-current": tab === route.tab && "page" }, tab));
  const main = h("main", { tabindex: -1 }, ...route.view(Object.fromEntries(new URLSearchParams(search)), visit.signal));
  document.title = `${route.tab} · flashsale`;
  document.body.replaceChildren(h("header", { class: "top" }, brand(), h("nav", {}, ...tabs), button("Sign out", () => signOut())), main, toasts);
  if (event) main.focus({ preventScroll: true });
}

addEventListener("hashchange", render);
session.addEventListener("change", render);
render();
