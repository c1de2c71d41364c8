import { connectAddress } from "./address.js";
import { followCharts } from "./charts.js";
import { connectDownloads } from "./downloads.js";
import { connectNumbers } from "./dragging.js";
import { addMarginNotes, connectExcerpts } from "./excerpts.js";
import { connectInputs } from "./inputs.js";
import { connectAppearance, trackContents, unfoldForPrint } from "./reading.js";
import { onChange } from "./setting.js";
import { explainRounding, showValues } from "./values.js";

connectInputs();
connectNumbers(document);
onChange(showValues);
explainRounding();
followCharts();
connectDownloads();
connectExcerpts(document);
addMarginNotes();
connectAppearance();
trackContents();
unfoldForPrint();
// Last, so that everything above hears of the setting in the address.
connectAddress();

// preview.js has put in a block of new text.
addEventListener("rewritten", ({ target }) => {
  connectNumbers(/** @type {Element} */ (target));
  connectExcerpts(/** @type {Element} */ (target));
  showValues();
});
