// Enlarging a picture over the record, with the questions still at hand.

import { element } from "./dom.js";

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

export function fetchPicturesAhead(records) {
  for (const { content } of records.flatMap((record) => record.fields)) {
    for (const [, src] of String(content).matchAll(/<img src="(\/pictures\/[\w/-]+)"/g)) element("img", { src });
  }
}
