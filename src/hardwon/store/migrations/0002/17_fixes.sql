-- A command that passes may show that a replacement for it is no longer needed. Only the latest few are looked at.
CREATE INDEX replacements_by_goal ON lessons (trigger, project, last_seen)
    WHERE kind = 'fix' AND state = 'active' AND substr(key, 17, 7) = 'instead';
CREATE INDEX dead_ends_by_goal ON lessons (trigger, project) WHERE kind = 'dead_end';
