/** A socket on which the page says what it shows, and the server sends that and each change to it. */

import { api } from "../api/client";

const LONGEST_RETRY_MS = 5000;
const REFUSALS = [4400, 4404];

export interface Link {
  connection: "open" | "lost" | "refused";
  /** Why it was refused. */
  detail?: string;
}

export function openSocket<Question, Answer>(
  path: string,
  firstQuestion: Question,
  onChange: (change: Partial<Answer> & Partial<Link>) => void,
) {
  let question = firstQuestion;
  let failures = 0;
  let socket: WebSocket;
  let retryTimer: ReturnType<typeof setTimeout> | undefined;

  function connect() {
    socket = new WebSocket(`${location.protocol === "https:" ? "wss" : "ws"}://${location.host}${path}`);
    socket.onopen = () => socket.send(JSON.stringify(question));
    socket.onmessage = ({ data }) => {
      failures = 0;
      onChange({ connection: "open", ...JSON.parse(data) });
    };
    socket.onclose = ({ code }) => {
      const isRefused = REFUSALS.includes(code);
      onChange({ connection: isRefused ? "refused" : "lost" } as Partial<Answer> & Link);
      // A socket cannot tell why it was turned away. A request can, and then leads to the sign-in page.
      if (failures === 2) api.GET("/api/runs/").catch(() => {});
      if (!isRefused) retryTimer = setTimeout(connect, Math.min(250 * 2 ** failures++, LONGEST_RETRY_MS));
    };
  }

  connect();
  return {
    ask(next: Question) {
      const [before, now] = [question, next].map((each) => JSON.stringify(each));
      question = next;
      if (now !== before && socket.readyState === WebSocket.OPEN) socket.send(now as string);
    },
    close() {
      clearTimeout(retryTimer);
      socket.onmessage = socket.onclose = null;
      // Closing a socket that is still connecting logs an error.
      if (socket.readyState === WebSocket.CONNECTING) socket.onopen = () => socket.close();
      else socket.close();
    },
  };
}
