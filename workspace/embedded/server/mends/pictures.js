// Pictures: having them loaded, and enlarging one over the record with the questions still at hand.

import { element } from "./dom.js";

const RECORDS_AHEAD = 10;
const RETRY_MS = 2000;

let ahead = new Map();

export function zoomInPlace() {
  addEventListener("click", (event) => {
    const isForNewTab = event.ctrlKey || event.metaKey || event.shiftKey;
    // The link around a picture is the target when Enter is pressed on it.
    const picture = event.target.matches?.("a") ? event.target.querySelector("img") : event.target;
    if (isForNewTab || !picture?.matches?.(".fields img")) return;
    event.preventDefault();
    picture.closest("a")?.blur();
    zoom(picture);
  });
}

export function closeZoom() {
  document.querySelector(".ws-zoom")?.remove();
}

/** It fills the pane. If it has more detail than that shows, a second click gives its own size. */
function zoom({ src, alt, naturalWidth, naturalHeight }) {
  const pane = element("div", { className: "ws-zoom" }, element("img", { src, alt }));
  closeZoom();
  document.querySelector(".wrapper__records").append(pane);
  pane.classList.toggle("ws-has-more", naturalWidth > pane.clientWidth || naturalHeight > pane.clientHeight);
  pane.onclick = ({ offsetX, offsetY }) => {
    if (!pane.classList.replace("ws-has-more", "ws-own-size")) return closeZoom();
    pane.scrollLeft = (offsetX / pane.clientWidth) * naturalWidth - pane.clientWidth / 2;
    pane.scrollTop = (offsetY / pane.clientHeight) * naturalHeight - pane.clientHeight / 2;
  };
}

/** So that the next record shows at once, and the next few can be judged without a connection. */
export function fetchPicturesAhead(records) {
  const fields = records.slice(0, RECORDS_AHEAD).flatMap((record) => record.fields);
  const sources = fields.flatMap(({ content }) => String(content).match(/(?<=<img src=")\/pictures\/[\w/-]+/g) ?? []);
  ahead = new Map(sources.map((src) => [src, ahead.get(src) ?? element("img", { fetchPriority: "low", src })]));
}

export function retryFailedPictures() {
  const retry = ({ target }) => {
    if (!target.matches?.('.fields img[src^="/pictures/"]')) return;
    target.alt = "The picture has not loaded. Wait for it, or skip this record.";
    setTimeout(() => target.isConnected && target.setAttribute("src", target.getAttribute("src")), RETRY_MS);
  };
  addEventListener("error", retry, true);
}
