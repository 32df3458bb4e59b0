/** Keeps the page in step with the factory's folder, whoever changes it. */

import { useEffect } from "react";
import { api } from "../api/client";
import { FROM_FILES, queryClient } from "../api/queries";
import { saveNow } from "./saving";
import { useWorkspace } from "./store";
import { OPEN_FILE } from "./useFile";

const RECONNECT_MS = 2000;
const SIGNED_OUT = 4401;

async function readAgain(key: string) {
  const filters = { queryKey: [key] };
  // A first read that is under way is not started again, and may be from before the change.
  if (queryClient.isFetching(filters)) await queryClient.invalidateQueries(filters, { cancelRefetch: false });
  await queryClient.invalidateQueries(filters);
}

function catchUp() {
  readAgain(OPEN_FILE);
  readAgain(FROM_FILES);
  if (useWorkspace.getState().failure) saveNow();
}

function follow() {
  let socket: WebSocket;
  let timer: ReturnType<typeof setTimeout>;
  function connect() {
    socket = new WebSocket(`${location.origin.replace("http", "ws")}/ws/factory/`);
    socket.onmessage = catchUp;
    socket.onclose = ({ code }) => {
      // The request is refused too, and leads to the sign-in page.
      if (code === SIGNED_OUT) api.GET("/api/me/").catch(() => {});
      timer = setTimeout(connect, RECONNECT_MS);
    };
  }
  connect();
  return () => {
    clearTimeout(timer);
    socket.onclose = null;
    socket.close();
  };
}

export function useLiveFolder() {
  useEffect(follow, []);
  // A file is not read again under text that does not parse.
  const hasUnparsed = useWorkspace((state) => state.unparsed > 0);
  useEffect(() => (hasUnparsed ? () => void readAgain(OPEN_FILE) : undefined), [hasUnparsed]);
}
