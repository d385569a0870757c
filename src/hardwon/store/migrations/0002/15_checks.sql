-- The pre-tool hook asks for these before every command.
CREATE INDEX guarded_lessons ON lessons (id) WHERE guard <> 0;

-- Format 1 had no checks, so one that it holds came from a teammate's newer version, and nobody here has seen it.
INSERT INTO evidence (kind, project, value, trace, step, note, content, id, lesson, time, author, origin)
SELECT 'held', project, 0, '', '', 'it came with a check, which can decline calls', '{}', 'unseencheck2', id,
    (SELECT max(time) + 1 FROM evidence WHERE lesson = lessons.id), '', 'imported'
FROM lessons WHERE kind = 'preference' AND detail LIKE '%"check":{"%';
UPDATE lessons SET state = 'held' WHERE kind = 'preference' AND detail LIKE '%"check":{"%' AND state = 'active';
