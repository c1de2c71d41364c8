import { connectAddress } from "./address.js";
import { followCharts } from "./charts.js";
import { connectDownloads } from "./downloads.js";
import { connectNumbers } from "./dragging.js";
import { connectInputs } from "./inputs.js";
import { addMarginNotes, connectPreviews } from "./previews.js";
import { connectAppearance, trackContents, unfoldForPrint } from "./reading.js";
import { onChange } from "./setting.js";
import { showValues } from "./values.js";

connectInputs();
connectNumbers(document);
onChange(showValues);
followCharts();
connectDownloads();
connectPreviews(document);
addMarginNotes();
connectAppearance();
trackContents();
unfoldForPrint();
// Last, so that everything above hears of the setting in the address.
connectAddress();

// serving.js has put in a block of new text.
addEventListener("rewritten", ({ target }) => {
  connectNumbers(/** @type {Element} */ (target));
  connectPreviews(/** @type {Element} */ (target));
  showValues();
});
