import { createStore, type StoreApi } from "zustand";
import { type Link, openSocket } from "./socket";
import type { RunQuestion, RunScreen } from "./types";

const COUNTS_EVERY_MS = 200;

/** What is on screen of one run. The records stay on the server, however many there are. */
export type FeedState = Link & Omit<RunScreen, "run"> & { run?: RunScreen["run"]; question: RunQuestion };

export type Feed = StoreApi<FeedState>;

export const createFeed = (): Feed =>
  createStore<FeedState>(() => ({
    connection: "open",
    question: { iterations: [], table: null },
    nodes: {},
    loops: {},
    table: null,
  }));

export const ask = (feed: Feed, change: Partial<RunQuestion>) =>
  feed.setState(({ question }) => ({ question: { ...question, ...change } }));

/** Keeps the feed filled with the answer to its question. Returns how to stop. */
export function follow(runId: string, feed: Feed): () => void {
  let waiting: Partial<FeedState> = {};
  let paintedAt = Number.NEGATIVE_INFINITY;
  let isFrameDue = false;
  let timer: ReturnType<typeof setTimeout> | undefined;

  // Messages that arrive within one frame are drawn once, so a slow page never falls behind.
  function gather(change: Partial<FeedState>) {
    const before = { ...feed.getState(), ...waiting };
    waiting = { ...waiting, ...change, nodes: { ...before.nodes, ...change.nodes } };
    if (change.table) waiting.table = { ...before.table, ...change.table };
    const delay = paintedAt + COUNTS_EVERY_MS - performance.now();
    if (delay <= 0 || isUrgent(change, before)) paintNextFrame();
    else timer ??= setTimeout(paintNextFrame, delay);
  }

  function paintNextFrame() {
    if (isFrameDue) return;
    isFrameDue = true;
    requestAnimationFrame(() => {
      clearTimeout(timer);
      timer = undefined;
      isFrameDue = false;
      paintedAt = performance.now();
      feed.setState(waiting);
      waiting = {};
    });
  }

  const path = `/ws/runs/${encodeURIComponent(runId)}/screen/`;
  const socket = openSocket<RunQuestion, RunScreen>(path, feed.getState().question, gather);
  const unsubscribe = feed.subscribe(({ question }) => socket.ask(question));
  return () => {
    unsubscribe();
    socket.close();
  };
}

/** A status, or rows that the user has scrolled to. The counts of a busy loop can wait. */
function isUrgent({ run, nodes = {}, table }: Partial<FeedState>, before: FeedState) {
  if (table?.rows || (run && (run.status !== before.run?.status || run.paused !== before.run.paused)))
    return true;
  return Object.entries(nodes).some(([name, node]) => node?.status !== before.nodes[name]?.status);
}
