import { connectAddress } from "./address.js";
import { followCharts } from "./charts.js";
import { connectDownloads } from "./downloads.js";
import { connectNumbers } from "./dragging.js";
import { connectInputs } from "./inputs.js";
import { addMarginNotes, connectPreviews } from "./previews.js";
import { connectAppearance, trackContents, unfoldForPrint } from "./reading.js";
import { followValues } from "./values.js";

connectInputs();
connectNumbers();
followValues();
followCharts();
connectDownloads();
connectPreviews();
addMarginNotes();
connectAppearance();
trackContents();
unfoldForPrint();
// Last, so that everything above hears of the setting in the address.
connectAddress();
