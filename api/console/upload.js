// Uploads a stock file. The service reads it, first for a preview and then to load it.

import { call, longTimeout, Problem } from "./api.js";
import { h, show } from "./dom.js";
import { count, counted, instant, moment, words, zone } from "./format.js";
import { dialog, field, fields, submit, values } from "./forms.js";
import { badge, empty, failure, hint, table, theirs, toast } from "./widgets.js";

/** @import { StockFileNote, StockFileReport, StockFileRow } from "./types.js" */

/** The service's own limit. A browser that is cut off in mid-upload would not show the refusal. */
const maxMiB = 32;

/** @param {StockFileRow} row */
function settings(row) {
  return [
    row.per_user_limit && `${count(row.per_user_limit)} per buyer`, row.hold_seconds && `${count(row.hold_seconds)} s to pay`,
    row.starts_at && `from ${moment(row.starts_at)}`, row.ends_at && `until ${moment(row.ends_at)}`,
  ].filter(Boolean).join(", ");
}

/**
 * @param {StockFileNote[]} lines
 * @param {number} total
 * @param {string} title
 * @param {string} tone
 */
function notes(lines, total, title, tone) {
  return total > 0 && h("div", { class: `notice ${tone}` }, h("b", {}, title), h("ul", {},
    ...lines.map(({ line, message }) => h("li", {}, `Line ${line}: ${message}`)),
    total > lines.length && h("li", {}, `and ${count(total - lines.length)} more`)));
}

/** @param {StockFileReport} report */
function preview({ columns, items, bad, skipped, counts }) {
  const rows = counts.create + counts.update + counts.leave;
  return [
    h("p", {}, h("b", {}, `${count(counts.create)} to create, ${count(counts.update)} to update, ${count(counts.leave)} unchanged.`)),
    notes(bad, counts.bad, `${counted(counts.bad, "bad line")}. Mend the file, and choose it again.`, "bad"),
    notes(skipped, counts.skipped, `${counted(counts.skipped, "line")} skipped.`, "warn"),
    rows > 0 && h("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": "Rows of the file" }, table(items, [
      ["Item", (row) => h("div", {}, h("b", {}, theirs(row.item_id)), h("small", {}, theirs(row.name))), "lead"],
      ["Action", (row) => h("div", {}, badge(row.action), h("small", {}, row.changes?.map(words).join(", ")))],
      ["Stock", (row) => count(row.stock), "number"],
      ["Settings", settings],
    ])),
    hint(rows > items.length && `The first ${count(items.length)} of ${count(rows)} rows. `, "Ids are from the column ", theirs(`“${columns.item_id}”`), ", and stock from ", theirs(`“${columns.stock}”`), "."),
  ];
}

function optionFields() {
  return h("details", {}, h("summary", {}, "Options"),
    fields(
      field("Column of ids (--column item_id)", "item_id_column"), field("Column of stock (--column stock)", "stock_column"),
      field("Column of names (--column name)", "name_column"), field("Shopify location (--location)", "location"),
      field("Zone of the file's times (--timezone)", "timezone", { placeholder: `Such as ${zone}` })),
    hint(`For rows that give none, with times in ${zone}:`),
    fields(
      field("Limit per buyer", "per_user_limit", { type: "number", min: 1 }), field("Seconds to pay", "hold_seconds", { type: "number", min: 1 }),
      field("Starts", "starts_at", { type: "datetime-local" }), field("Ends", "ends_at", { type: "datetime-local" })));
}

/** @param {() => unknown} changed */
export function uploadDialog(changed) {
  const chooser = h("input", { type: "file", accept: ".csv,.tsv,.txt,text/csv", required: true });
  chooser.onclick = () => {
    chooser.value = ""; // Otherwise, choosing the same file after mending it would be no change.
    forget();
  };
  const [result, load] = [h("div", { "aria-live": "polite" }), submit("Load")];
  /** @type {{body: Blob, query: Record<string, string | undefined>} | undefined} What the preview shows, and so what is loaded. */
  let previewed;
  let previews = Promise.resolve();
  let edits = 0;

  function forget() {
    edits++;
    previewed = undefined;
    load.disabled = true;
    load.textContent = "Load";
    show(result);
  }

  /** @param {number} edit */
  async function makePreview(edit) {
    const [file, filled] = [chooser.files?.[0], values(body)];
    if (!file || edit !== edits) return;
    show(result, empty("Reading…"));
    if (file.size > maxMiB << 20) throw new Problem(`The file is over the limit of ${maxMiB} MiB. Split it, or delete the columns that are not needed.`);
    const request = { body: new Blob([await file.arrayBuffer()]), query: { ...filled, starts_at: instant(filled.starts_at), ends_at: instant(filled.ends_at) } };
    /** @type {StockFileReport} */
    const report = await call("POST", "admin/stock-files", { body: request.body, query: { ...request.query, dry_run: "true" }, timeout: longTimeout });
    if (edit !== edits) return;
    show(result, ...preview(report));
    const pending = report.counts.create + report.counts.update;
    if (pending === 0 || report.counts.bad > 0) return;
    previewed = request;
    load.disabled = false;
    load.textContent = `Load ${counted(pending, "item")}`;
  }

  const body = dialog("Upload a stock file", async () => {
    /** @type {StockFileReport} */
    const report = await call("POST", "admin/stock-files", { ...previewed, timeout: longTimeout });
    toast(`Loaded ${counted(report.loaded, "item")}.`);
    changed();
  }, [
    h("label", {}, h("span", {}, "A CSV file with ids and stock, or an export of Shopify or WooCommerce"), chooser), optionFields(), result,
  ], load);
  body.addEventListener("input", forget);
  body.onchange = () => {
    forget();
    const edit = edits;
    // The service reads one file at a time.
    previews = previews.then(() => makePreview(edit)).catch((error) => void (edit === edits && show(result, failure(error))));
  };
  forget();
}
