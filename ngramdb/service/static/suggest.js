// The suggestion bar. To put one under any text area:
//
//   <script src="http://127.0.0.1:8000/static/suggest.js"></script>
//   <script>ngramdb.attach(document.querySelector("textarea"))</script>
//
// This is a classic script, so that the second line can follow at once. The bar itself is the module bar.js,
// or search-box.js with the option `whole`.
(() => {
  "use strict";

  const script = document.currentScript.src;
  const style = Object.assign(document.createElement("link"), { rel: "stylesheet", href: new URL("suggest.css", script) });
  document.head.prepend(style);

  /** `options` are those of /v1/complete, and `token`. Change any but `whole`, then call `refresh`. */
  function attach(field, options = {}) {
    let bar;
    const handle = { options, refresh: () => bar?.refresh() };
    const [file, name] = options.whole ? ["search-box.js", "SearchBox"] : ["bar.js", "Bar"];
    import(new URL(file, script)).then((module) => (bar = new module[name](field, () => handle.options)));
    return handle;
  }

  window.ngramdb = { attach };
})();
