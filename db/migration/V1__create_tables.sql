-- Times that Baton writes are DATETIME(6) in UTC. Clauses between jOOQ's ignore comments are MySQL's own, and
-- hidden from the code generator, which reads this file with no server.

CREATE TABLE baton_tasks (
  id               BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,

  -- Written by users.
  name             VARCHAR(255),
  handler          VARCHAR(64) NOT NULL,
  payload          MEDIUMTEXT,
  schedule         VARCHAR(512),
  zone             VARCHAR(64) DEFAULT 'UTC',
  -- A TIMESTAMP, so that NOW() + INTERVAL 1 HOUR means the same in every connection time zone.
  run_at           TIMESTAMP(6) NULL /* [jooq ignore start] */ DEFAULT CURRENT_TIMESTAMP(6) /* [jooq ignore stop] */,
  paused           BOOLEAN NOT NULL DEFAULT FALSE,
  misfire          VARCHAR(32) DEFAULT 'once',
  max_attempts     INT,
  grace_seconds    INT,
  timeout_seconds  INT,
  delivery         VARCHAR(32) DEFAULT 'at_least_once',
  priority         INT NOT NULL DEFAULT 0,
  weight           INT,
  tag              VARCHAR(64),
  pin              VARCHAR(64),
  shard            INT NOT NULL DEFAULT 0,
  shards           INT NOT NULL DEFAULT 1,
  -- Of the definition; put() leaves a row with a higher one alone.
  revision         BIGINT,

  -- Review. The server stamps edited_at at every user's write, Baton's own writes keep it, and a review clears it.
  edited_at        TIMESTAMP(6) NULL
                   /* [jooq ignore start] */ DEFAULT CURRENT_TIMESTAMP(6) ON UPDATE CURRENT_TIMESTAMP(6) /* [jooq ignore stop] */,
  reviews          INT NOT NULL DEFAULT 0,
  state            VARCHAR(8) NOT NULL DEFAULT 'active',
  error            VARCHAR(1000),
  -- A digest of the columns that decide when it runs, and how often they have changed.
  timing           BIGINT NOT NULL DEFAULT 0,
  retimings        INT NOT NULL DEFAULT 0,
  -- Of a standing task, as last reviewed: its handler, tag and pin; and its weight, declared or measured.
  placement        VARCHAR(200),
  load_weight      INT NOT NULL DEFAULT 0,
  service          BOOLEAN NOT NULL DEFAULT FALSE,

  -- Progress.
  next_run_at      DATETIME(6),
  -- The instant that the next run repeats, after a failure or a loss.
  retry_of         DATETIME(6),
  attempts         INT NOT NULL DEFAULT 0,
  losses           INT NOT NULL DEFAULT 0,
  run_count        BIGINT NOT NULL DEFAULT 0,
  -- Smoothed share of time spent running, in ten-thousandths.
  busy             INT NOT NULL DEFAULT 0,
  -- A one-off whose time has come; or a standing task that is due again so soon that every poll has it.
  ready            BOOLEAN NOT NULL DEFAULT FALSE,
  -- The start of a run that is on record and has no result yet, and the instant that it serves.
  running_since    DATETIME(6),
  running_for      DATETIME(6),
  run_request      DATETIME(6),
  cancel_request   DATETIME(6),
  checkpoint       MEDIUMTEXT,

  -- Ownership.
  holder           VARCHAR(64),
  incarnation      BIGINT NOT NULL DEFAULT 0,
  holder_load      DOUBLE,
  lease_expires_at DATETIME(6),
  version          BIGINT NOT NULL DEFAULT 0,
  epoch            BIGINT NOT NULL DEFAULT 0,
  candidate        VARCHAR(64),
  candidate_load   DOUBLE,
  -- Why it is marked, or else why it last changed hands.
  reason           VARCHAR(16),
  marked_at        DATETIME(6),
  -- Whether it went unattended since its last result: 'downtime' or 'crash'.
  lapse            VARCHAR(16),
  moved_from       VARCHAR(64),
  moved_at         DATETIME(6),
  -- Balance does not send it back to moved_from before this; bounces doubles the wait.
  no_return_until  DATETIME(6),
  bounces          INT NOT NULL DEFAULT 0,
  -- Room for what a holder writes, given up at the review. New rows fill their pages, and each claim would split one.
  padding          VARCHAR(64) DEFAULT '                                                                ',

  -- MySQL has no partial indexes, and each index slows every job. So these four columns sort each row into one
  -- lane of one index, and every poll is a range of it. The numbers are those of dev.baton.store.Lane.
  -- A row with a lease sorts by the end of that, unless it is due before then and not ready.
  lane             INT /* [jooq ignore start] */ GENERATED ALWAYS AS (CASE
                     WHEN incarnation <> 0 THEN CASE
                       WHEN candidate IS NOT NULL THEN 3
                       WHEN edited_at IS NOT NULL OR run_request IS NOT NULL OR cancel_request IS NOT NULL
                         OR state <> 'active' THEN 4
                       WHEN placement IS NULL THEN 2
                       ELSE 1 END
                     WHEN lease_expires_at IS NOT NULL THEN 5
                     WHEN edited_at IS NOT NULL THEN CASE
                       WHEN reviews = 0 AND schedule IS NULL AND paused = 0 AND (run_at IS NULL OR run_at <= edited_at) THEN 8
                       ELSE 6 END
                     WHEN state = 'invalid' THEN 10
                     WHEN state = 'failed' THEN 11
                     WHEN placement IS NOT NULL THEN 7
                     WHEN ready <> 0 OR run_request IS NOT NULL THEN 8
                     ELSE 9 END) STORED /* [jooq ignore stop] */,
  lane_queue       VARCHAR(200) /* [jooq ignore start] */ GENERATED ALWAYS AS (CASE lane
                     WHEN 7 THEN placement
                     WHEN 8 THEN CONCAT(handler, '|', COALESCE(tag, ''), '|', COALESCE(pin, ''))
                     ELSE '' END) STORED /* [jooq ignore stop] */,
  lane_rank        BIGINT /* [jooq ignore start] */ GENERATED ALWAYS AS (CASE lane
                     WHEN 1 THEN CASE WHEN ready <> 0 THEN -1
                       WHEN COALESCE(running_since, next_run_at) <= lease_expires_at THEN 0 ELSE 1 END
                     WHEN 7 THEN -load_weight
                     WHEN 8 THEN CASE WHEN run_request IS NULL THEN -priority ELSE -4294967296 END
                     ELSE 0 END) STORED /* [jooq ignore stop] */,
  lane_time        DATETIME(6) /* [jooq ignore start] */ GENERATED ALWAYS AS (CASE
                     WHEN lane = 1 AND lane_rank = 0 THEN COALESCE(running_since, next_run_at)
                     WHEN lane <= 5 THEN lease_expires_at
                     WHEN lane IN (7, 8, 9) THEN next_run_at END) STORED,
  CONSTRAINT baton_task_state_is_active_invalid_or_failed CHECK (state IN ('active', 'invalid', 'failed'))
  /* [jooq ignore stop] */
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

CREATE UNIQUE INDEX baton_tasks_name ON baton_tasks (name, shard);
-- The last two columns let a node recount what it holds from the index alone.
CREATE INDEX baton_tasks_lane ON baton_tasks (lane, incarnation, lane_queue, lane_rank, lane_time, placement, load_weight);

CREATE TABLE baton_runs (
  id            BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  task_id       BIGINT NOT NULL,
  task_name     VARCHAR(255),
  shard         INT NOT NULL DEFAULT 0,
  handler       VARCHAR(64) NOT NULL DEFAULT '',
  node          VARCHAR(64) NOT NULL,
  incarnation   BIGINT NOT NULL DEFAULT 0,
  epoch         BIGINT NOT NULL,
  attempt       INT NOT NULL,
  scheduled_at  DATETIME(6) NOT NULL,
  started_at    DATETIME(6) NOT NULL,
  finished_at   DATETIME(6),
  outcome       VARCHAR(16) NOT NULL,
  output        MEDIUMTEXT,
  -- The task's, kept here because a run can outlive its row.
  grace_seconds INT
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

-- Unique, so that a result that is stored twice stays one row.
CREATE UNIQUE INDEX baton_runs_task ON baton_runs (task_id, started_at, epoch);
CREATE INDEX baton_runs_name ON baton_runs (task_name);
CREATE INDEX baton_runs_outcome ON baton_runs (outcome);

CREATE TABLE baton_events (
  id         BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,
  created_at DATETIME(6) NOT NULL,
  kind       VARCHAR(16) NOT NULL,
  task_id    BIGINT,
  task_name  VARCHAR(255),
  node       VARCHAR(64),
  from_node  VARCHAR(64),
  reason     VARCHAR(16),
  detail     VARCHAR(1000) NOT NULL
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

CREATE INDEX baton_events_task ON baton_events (task_id);
CREATE INDEX baton_events_name ON baton_events (task_name);

-- No transaction writes a live node's row, so that a frozen peer cannot block its heartbeat.
CREATE TABLE baton_nodes (
  name         VARCHAR(64) NOT NULL PRIMARY KEY,
  number       INT NOT NULL,
  incarnation  BIGINT NOT NULL,
  state        VARCHAR(8) NOT NULL,
  coordinator  BOOLEAN NOT NULL DEFAULT FALSE,
  capacity     DOUBLE NOT NULL,
  threads      INT NOT NULL,
  -- Comma-separated.
  handlers     TEXT NOT NULL,
  tags         TEXT NOT NULL,
  joined_at    DATETIME(6) NOT NULL,
  -- Short lives in a row before this one.
  flaps        INT NOT NULL DEFAULT 0,
  shed_percent INT NOT NULL DEFAULT 0,
  shed_until   DATETIME(6),

  -- Written by each heartbeat.
  heartbeat_at DATETIME(6) NOT NULL,
  beats        BIGINT NOT NULL DEFAULT 0,
  -- The lease that this node counts on, which peers must wait out whatever the setting is by now.
  lease_millis BIGINT NOT NULL,
  current_load DOUBLE NOT NULL DEFAULT 0,
  -- NULL until its window of samples is full.
  pressure     DOUBLE,
  healthy      BOOLEAN NOT NULL DEFAULT TRUE,
  running      INT NOT NULL DEFAULT 0,
  -- It has noticed every delete before this time, and its runs from before are on record.
  synced_at    DATETIME(6) NOT NULL
  /* [jooq ignore start] */ ,
  CONSTRAINT baton_node_state_is_live_draining_stopped_or_dead CHECK (state IN ('live', 'draining', 'stopped', 'dead'))
  /* [jooq ignore stop] */
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

CREATE UNIQUE INDEX baton_nodes_number ON baton_nodes (number);

-- What each node holds, written in the transaction that changes it: lines of count, weight and placement.
CREATE TABLE baton_holdings (
  node        VARCHAR(64) NOT NULL PRIMARY KEY,
  incarnation BIGINT NOT NULL,
  stacks      MEDIUMTEXT NOT NULL
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

-- New one-offs that a node has preempted without writing their rows yet. It saves this in the transaction that locks them.
CREATE TABLE baton_claims (
  incarnation BIGINT NOT NULL PRIMARY KEY,
  node        VARCHAR(64) NOT NULL,
  -- The last of their leases.
  expires_at  DATETIME(6) NOT NULL,
  -- Ranges, as in 1:3,5:5.
  task_ids    MEDIUMTEXT NOT NULL
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

CREATE TABLE baton_commands (
  id          BIGINT NOT NULL AUTO_INCREMENT PRIMARY KEY,

  -- Written by users.
  action      VARCHAR(32) NOT NULL,
  node        VARCHAR(64),
  amount      INT,
  task        VARCHAR(255),
  task_id     BIGINT,
  -- For run: the past instant to run again, in UTC.
  instant     DATETIME(6),

  status      VARCHAR(8) NOT NULL DEFAULT 'pending',
  result      VARCHAR(1000),
  -- The nodes that it acts on, fixed when it starts; comma-separated.
  targets     TEXT,
  marked      BIGINT NOT NULL DEFAULT 0,
  started_at  DATETIME(6),
  finished_at DATETIME(6)
  /* [jooq ignore start] */ ,
  CONSTRAINT baton_command_instant_is_a_date CHECK (MONTH(instant) > 0 AND DAYOFMONTH(instant) > 0)
  /* [jooq ignore stop] */
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

CREATE INDEX baton_commands_status ON baton_commands (status);

-- One row: the settings on which all nodes must agree, and the counters that order their decisions.
CREATE TABLE baton_cluster (
  id                       INT NOT NULL PRIMARY KEY,

  -- Written by users.
  paused                   BOOLEAN NOT NULL DEFAULT FALSE,
  election                 VARCHAR(32) NOT NULL DEFAULT 'score',
  lease_seconds            INT NOT NULL DEFAULT 6,
  task_lease_seconds       INT NOT NULL DEFAULT 600,
  reservation_seconds      INT NOT NULL DEFAULT 3,
  margin_percent           INT NOT NULL DEFAULT 10,
  settle_seconds           INT NOT NULL DEFAULT 5,
  no_return_seconds        INT NOT NULL DEFAULT 600,
  service_stay_seconds     INT NOT NULL DEFAULT 60,
  shed_seconds             INT NOT NULL DEFAULT 600,
  min_term_seconds         INT NOT NULL DEFAULT 60,
  bulk_moves               INT NOT NULL DEFAULT 999,
  history_days             INT NOT NULL DEFAULT 14,
  history_rows             INT NOT NULL DEFAULT 5000000,
  history_keep             INT NOT NULL DEFAULT 10,

  incarnations             BIGINT NOT NULL DEFAULT 0,
  mark_round               BIGINT NOT NULL DEFAULT 0,
  term                     BIGINT NOT NULL DEFAULT 0,
  coordinator_incarnation  BIGINT NOT NULL DEFAULT 0,
  elected_at               DATETIME(6),
  -- The numbers of the nodes that were live then; comma-separated.
  electorate               TEXT
  /* [jooq ignore start] */ ,
  CONSTRAINT baton_cluster_has_one_row CHECK (id = 1),
  CONSTRAINT baton_election_is_score_or_mean_count_or_mean_rank
    CHECK (REPLACE(LOWER(TRIM(election)), '_', '-') IN ('score', 'mean-count', 'mean-rank')),
  CONSTRAINT baton_lease_seconds_is_3_to_600 CHECK (lease_seconds BETWEEN 3 AND 600),
  CONSTRAINT baton_task_lease_seconds_is_10_to_86400 CHECK (task_lease_seconds BETWEEN 10 AND 86400),
  CONSTRAINT baton_reservation_seconds_is_2_to_60 CHECK (reservation_seconds BETWEEN 2 AND 60),
  CONSTRAINT baton_margin_percent_is_1_to_1000 CHECK (margin_percent BETWEEN 1 AND 1000),
  CONSTRAINT baton_waits_are_not_negative
    CHECK (LEAST(settle_seconds, no_return_seconds, service_stay_seconds, shed_seconds, min_term_seconds) >= 0),
  CONSTRAINT baton_bulk_moves_is_1_to_1000 CHECK (bulk_moves BETWEEN 1 AND 1000),
  CONSTRAINT baton_history_days_is_1_to_36500 CHECK (history_days BETWEEN 1 AND 36500),
  CONSTRAINT baton_history_rows_is_100_or_more CHECK (history_rows >= 100),
  CONSTRAINT baton_history_keep_is_1_to_1000 CHECK (history_keep BETWEEN 1 AND 1000)
  /* [jooq ignore stop] */
) /* [jooq ignore start] */ ENGINE = InnoDB DEFAULT CHARSET = utf8mb4 COLLATE = utf8mb4_bin /* [jooq ignore stop] */;

INSERT INTO baton_cluster (id) VALUES (1);
