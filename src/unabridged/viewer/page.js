"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const main = document.querySelector("main");
const stops = { loss: all(".loss"), part: all(".part"), block: all(".block") };
const links = new Map(all("nav a").map((link, index) => [stops.part[index], link]));
// A part has the address of its first block, and the part wins.
const byAddress = new Map([...stops.part, ...stops.block].reverse().map((stop) => [stop.dataset.at, stop]));
let current = null;

const boxOf = (block) => all("rect", block.closest(".part")).find((box) => box.dataset.at === block.dataset.at);
const blockOf = (box) => all(".block", box.closest(".part")).find((block) => block.dataset.at === box.dataset.at);
const follows = (one, other) => Boolean(other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);

function mark(stop, on) {
  const block = stop.closest(".block");
  const link = links.get(stop.closest(".part"));
  stop.classList.toggle("current", on);
  if (block) boxOf(block)?.classList.toggle("chosen", on);
  link.ariaCurrent = on ? "true" : null;
  if (on) link.scrollIntoView({ block: "nearest" });
}

function choose(stop, scroll = true) {
  if (current) mark(current, false);
  mark((current = stop), true);
  stop.tabIndex = -1;
  stop.focus({ preventScroll: true });
  if (scroll) reveal(stop);
  const address = stop.closest("[data-at]").dataset.at;
  history.replaceState(null, "", "#" + encodeURI(address));
  say(address);
}

function reveal(stop) {
  const block = stop.matches(".part") || stop.offsetHeight > main.clientHeight ? "start" : "center";
  stop.scrollIntoView({ block });
  slideToBox(stop);
  // What is off the screen has an estimated height until it is laid out, which moves the target.
  requestAnimationFrame(() => requestAnimationFrame(() => stop === current && stop.scrollIntoView({ block })));
}

// A page's picture stays put while its text scrolls. If it is taller than the screen, it stays where its box shows.
function slideToBox(stop) {
  const figure = stop.closest(".spread")?.querySelector("figure");
  const box = figure?.querySelector("rect.chosen");
  if (!box) return;
  const depth = box.getBoundingClientRect().top - figure.getBoundingClientRect().top;
  const overhang = figure.offsetHeight - main.clientHeight;
  figure.style.top = `${-Math.max(0, Math.min(depth - main.clientHeight / 3, overhang))}px`;
}

function say(words) {
  document.querySelector("output").textContent = words;
}

function step(kind, by) {
  const list = stops[kind];
  const from = current?.closest("." + kind) ?? current;
  const index = by > 0
    ? list.findIndex((stop) => !from || follows(stop, from))
    : list.findLastIndex((stop) => !from || follows(from, stop));
  if (index < 0) return say(list.length ? `No ${by > 0 ? "later" : "earlier"} ${kind}` : `No ${kind}`);
  choose(list[index]);
  say(`${kind} ${index + 1} of ${list.length}`);
}

function followFragment() {
  let address = location.hash.slice(1);
  try {
    address = decodeURIComponent(address);
  } catch {
    // A bare percent sign is part of the address.
  }
  const stop = byAddress.get(address) ?? byAddress.get("#" + address);
  if (stop) choose(stop);
  else if (address) say(`Nothing is shown at ${address}`);
}

const press = (button) => step(button.dataset.kind, Number(button.dataset.by));
const keys = new Map(all("button").map((button) => [button.getAttribute("aria-keyshortcuts"), button]));

addEventListener("keydown", (event) => {
  // Many keyboards need AltGr or Option for a bracket.
  const command = event.metaKey || (event.ctrlKey && !event.altKey);
  if (command || !keys.has(event.key)) return;
  event.preventDefault();
  press(keys.get(event.key));
});

addEventListener("click", ({ target }) => {
  const [button, box, stop] = ["button", "rect", ".loss, .block"].map((selector) => target.closest(selector));
  if (button) {
    press(button);
    button.focus();
  } else if (box) {
    choose(blockOf(box), false);
    current.scrollIntoView({ block: "nearest" });
  } else if (stop) {
    choose(stop, false);
  }
});

// A link to the fragment that the URL already has fires no hashchange.
for (const [part, link] of links) link.addEventListener("click", () => link.hash === location.hash && choose(part));
addEventListener("hashchange", followFragment);
followFragment();
