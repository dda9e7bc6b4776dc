// Runs in the page. Gives the fields of `Looks` in traffic.py.
() => {
  const verbs =
    "loading|fetching|please wait|chargement|cargando|caricamento|carregando|laden|lädt|wird geladen|" +
    "ładowanie|загрузка|読み込み中|加载中|載入中|로딩 ?중";
  // "Loading", or "Loading your orders…", but not a heading such as "Loading dock rules".
  const placeholder = new RegExp(`^(${verbs})(,?( [^ ]+){0,3} ?(\\.\\.+|…)|\\.?)$`, "i");
  const spinners = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), .spinner, .skeleton, .loader";
  const holders = "main, ul, ol, tbody, #app, #root, #__next, #content, #results";
  let [isWaiting, isBlank, isHollow] = [false, true, false];
  const pending = document.body ? [document.body] : [];
  for (let element; (element = pending.pop()); ) {
    const children = [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    const text = children.map((node) => (node.nodeType == Node.TEXT_NODE ? node.data : "")).join("").trim();
    const style = getComputedStyle(element);
    if (style.display == "none" || style.opacity == "0" || element.localName == "noscript") continue;
    for (const node of children) if (node.nodeType == Node.ELEMENT_NODE) pending.push(node);
    if (style.visibility != "visible") continue;
    isWaiting ||= placeholder.test(text) || element.matches(spinners);
    isBlank &&= !text && !element.matches("img, iframe, video");
    isHollow ||= !text && !element.childElementCount && !element.shadowRoot && element.matches(holders);
  }
  return [isWaiting, isBlank, isHollow];
}
