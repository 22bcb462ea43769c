// Tells the site that frames this page how high it is, so that the frame can fit it.
new ResizeObserver(() => {
  parent.postMessage({ postlaneHeight: Math.ceil(document.body.getBoundingClientRect().height) }, "*");
}).observe(document.body);
