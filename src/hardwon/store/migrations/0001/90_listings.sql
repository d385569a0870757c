-- For the lists and charts of the web page.
CREATE INDEX failed_steps_by_trace ON steps (trace, number) WHERE outcome = 'failed';
CREATE INDEX failures_by_error_time ON failures (project, error, time, trace);
CREATE INDEX lessons_by_first_seen ON lessons (first_seen);
