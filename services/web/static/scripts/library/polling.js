// Keeping a view current while work goes on elsewhere.

const PERIOD = 2000;

/** Runs `look` again and again until `signal` aborts, but not while the tab is out of sight. */
export function poll(look, signal, onError) {
  const again = async () => {
    if (signal.aborted) return;
    if (!document.hidden) await look().catch((error) => signal.aborted || onError(error));
    setTimeout(again, PERIOD);
  };
  setTimeout(again, PERIOD);
}
