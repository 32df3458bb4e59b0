import { createStore, type StoreApi } from "zustand";
import { type Link, openSocket } from "./socket";
import type { RunQuestion, RunScreen } from "./types";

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
  let waiting: Partial<FeedState> | undefined;

  // Messages that arrive within one frame are drawn once, so a slow page never falls behind.
  function gather(change: Partial<FeedState>) {
    if (!waiting) requestAnimationFrame(paint);
    const { nodes, table } = { ...feed.getState(), ...waiting };
    waiting = { ...waiting, ...change, nodes: { ...nodes, ...change.nodes } };
    if (change.table) waiting.table = { ...table, ...change.table };
  }

  function paint() {
    feed.setState(waiting ?? {});
    waiting = undefined;
  }

  const path = `/ws/runs/${encodeURIComponent(runId)}/screen/`;
  const socket = openSocket<RunQuestion, RunScreen>(path, feed.getState().question, gather);
  const unsubscribe = feed.subscribe(({ question }) => socket.ask(question));
  return () => {
    unsubscribe();
    socket.close();
  };
}
