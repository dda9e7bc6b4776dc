// Talks to the server. Addresses are relative, so each carries the token.

export async function send(name, body = {}, signal = null) {
  const options = { method: "POST", body: JSON.stringify(body), signal };
  const response = await fetch(`api/${name}`, options).catch(() => {
    throw new Error("the workbench does not answer; is dql ui still running?");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({ message: `the server failed (${response.status})` }));
  throw Object.assign(new Error(), problem, { wasCancelled: response.status === 409 });
}

export const ask = async (name, body, signal) => (await send(name, body, signal)).json();

/** Runs tasks of which only the newest counts: an older one stops at its next answer, and reports nothing. */
export function newestOnly(onProblem) {
  let current = new AbortController();
  return async (task = () => {}) => {
    current.abort();
    const { signal } = (current = new AbortController());
    const askUnlessStale = async (name, body) => {
      // A busy server may start on an older request last, and cancel this one for it.
      const again = problem => (problem.wasCancelled ? ask(name, body, signal) : Promise.reject(problem));
      const answer = await ask(name, body, signal).catch(again).catch(again).catch(again);
      signal.throwIfAborted();
      return answer;
    };
    try {
      await task(askUnlessStale, signal);
    } catch (problem) {
      if (!signal.aborted) onProblem(problem);
    }
  };
}
