/**
 * Lets the event loop turn. A model in WebAssembly never does, so no click or message could abort
 * it, and no text would be painted. A timer would take a second in a background tab.
 */
export function pause(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}
