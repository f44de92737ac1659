// Shows each part of the report.

await openPage((content) => {
  rankKernels(content.summary.tables.kernels.rows);
  showSummary(content);
  showAccount(content);
  showFlame(content);
  showTables(content, showTimeline(content));
});
