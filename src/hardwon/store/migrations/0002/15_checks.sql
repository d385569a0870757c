-- The pre-tool hook asks for these before every command.
CREATE INDEX guarded_lessons ON lessons (id) WHERE guard <> 0;

-- With the level in it, the briefing finds and counts its rules without reading every lesson.
DROP INDEX lessons_by_rank;
CREATE INDEX lessons_by_rank ON lessons (kind, state, confidence DESC, score DESC, last_seen DESC, id, level);

-- Format 1 had no checks, so one that it holds came from a teammate's newer version, and nobody here has seen it.
INSERT INTO evidence (kind, project, value, trace, step, note, content, id, lesson, time, author, origin)
SELECT 'held', project, 0, '', '', 'it came with a check, which can decline calls', '{"unaccepted":"1"}',
    'unseencheck2', id, (SELECT max(time) + 1 FROM evidence WHERE lesson = lessons.id), '', 'imported'
FROM lessons WHERE kind = 'preference' AND detail LIKE '%"check":{"%';
-- SQL cannot take a held lesson out of the search index. It is withheld instead, until its ledger is next folded.
UPDATE lessons SET detail = '{"withheld":"it came with a check that you have not accepted",' || substr(detail, 2)
WHERE kind = 'preference' AND detail LIKE '%"check":{"%';
