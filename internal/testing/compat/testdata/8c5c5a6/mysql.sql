CREATE TABLE `api_keys` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `hash` varbinary(64) NOT NULL,
  `name` varchar(200) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `executors` mediumblob DEFAULT NULL,
  `rate_limit` bigint(20) NOT NULL DEFAULT 0,
  `expires_at` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO api_keys VALUES
('1', '188498b74d457abce786ab3f06e0af9531afaa67de07057494933e00ef478a40', 'checkout', 'shop', '', '2236204800000', NULL, '0', '0');

CREATE TABLE `audit_log` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `occurred_at` bigint(20) NOT NULL,
  `actor` varbinary(800) NOT NULL,
  `key_id` bigint(20) NOT NULL,
  `request_id` varbinary(64) NOT NULL,
  `kind` varbinary(16) NOT NULL,
  `name` varbinary(900) NOT NULL,
  `action` varbinary(16) NOT NULL,
  `changes` mediumblob DEFAULT NULL,
  PRIMARY KEY (`id`),
  KEY `audit_log_kind` (`kind`)
) ENGINE=InnoDB AUTO_INCREMENT=78 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO audit_log VALUES
('1', '2236204800000', 'admin', '0', '7LIS2UZL7WXCCUMQPL66QP74AJ', 'key', 'checkout (#1)', 'created', '{"name":{"old":null,"new":"checkout"},"role":{"old":null,"new":"shop"}}'),
('8', '2236204800000', 'system', '0', '', 'user', '运营', 'created', '{"name":{"old":null,"new":"运营"},"role":{"old":null,"new":"ops"}}'),
('15', '2236204800000', 'admin', '0', '3VULCTETFMADHE5UJLXVAW57A2', 'webhook', 'http://shop.invalid/... (#1)', 'created', '{"disabled":{"old":null,"new":false},"events":{"old":null,"new":["team.succeeded"]},"format":{"old":null,"new":"standard"},"url":{"old":null,"new":"(hidden)"}}'),
('22', '2236204800000', 'admin', '0', 'ZLKMUZKX3Q7IKBOSIUITTMHU6X', 'webhook', 'http://shop.invalid/... (#8)', 'created', '{"disabled":{"old":null,"new":false},"events":{"old":null,"new":["team.succeeded"]},"format":{"old":null,"new":"standard"},"url":{"old":null,"new":"(hidden)"}}'),
('29', '2236204800000', 'admin', '0', 'HYR2MLRAGCNXIX26ATU423RQUR', 'executor', 'reindex', 'created', '{"completion":{"old":null,"new":"reply"},"concurrency":{"old":null,"new":16},"max_attempts":{"old":null,"new":10},"protocol":{"old":null,"new":"standard"},"routing":{"old":null,"new":"broadcast"},"timeout_seconds":{"old":null,"new":30},"urls":{"old":null,"new":"(hidden)"}}'),
('36', '2236204800000', 'admin', '0', '4QZ2QDO5KVPJXXTV2DDUKI7GE4', 'executor', 'remind', 'created', '{"completion":{"old":null,"new":"reply"},"concurrency":{"old":null,"new":16},"max_attempts":{"old":null,"new":1},"protocol":{"old":null,"new":"standard"},"routing":{"old":null,"new":"round_robin"},"timeout_seconds":{"old":null,"new":30},"urls":{"old":null,"new":"(hidden)"}}'),
('43', '2236204800000', 'admin', '0', 'APCRJSKX462VW5OE4QYQYRJW5O', 'schedule', 'nightly', 'created', '{"cron":{"old":null,"new":"0 0 3 * * ?"},"executor":{"old":null,"new":"reindex"},"misfire":{"old":null,"new":"fire_once"},"overlap":{"old":null,"new":"skip"},"paused":{"old":null,"new":false},"time_zone":{"old":null,"new":"Asia/Shanghai"}}'),
('50', '2236204800000', 'admin', '0', '2GRK4SPNZMFBVOLZ6FEDJIB6HZ', 'schedule', 'nightly', 'ran', NULL),
('57', '2236204800000', 'admin', '0', '3ZQ77ANAMNCYOY2CQJIIY5URTI', 'executor', 'billing', 'created', '{"completion":{"old":null,"new":"callback"},"concurrency":{"old":null,"new":16},"max_attempts":{"old":null,"new":10},"protocol":{"old":null,"new":"standard"},"routing":{"old":null,"new":"round_robin"},"timeout_seconds":{"old":null,"new":600},"urls":{"old":null,"new":"(hidden)"}}'),
('64', '2236204800000', 'admin', '0', 'V2FSF3LXLBDS257K63NWJCFSPT', 'schedule', 'retired', 'created', '{"executor":{"old":null,"new":"remind"},"manual":{"old":null,"new":true},"misfire":{"old":null,"new":"fire_once"},"overlap":{"old":null,"new":"skip"},"paused":{"old":null,"new":false},"then":{"old":null,"new":["nightly"]}}'),
('71', '2236204800000', 'admin', '0', 'BSFFCA3KHW2FWHTBMWOT4373XK', 'schedule', 'retired', 'deleted', '{"executor":{"old":"remind","new":null},"manual":{"old":true,"new":null},"misfire":{"old":"fire_once","new":null},"overlap":{"old":"skip","new":null},"paused":{"old":false,"new":null},"then":{"old":["nightly"],"new":null}}');

CREATE TABLE `buyers` (
  `promotion_id` bigint(20) NOT NULL,
  `buyer_id` varbinary(512) NOT NULL,
  PRIMARY KEY (`promotion_id`,`buyer_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO buyers VALUES
('8', 'B-DFGPSPEPTVKT'),
('8', 'B-G7KXL55BLEMY'),
('8', 'B-K4B36ZEEB5IA'),
('8', 'B-LUWVIO5CBPO6'),
('8', 'B-UVCWJFJFRAFL'),
('8', 'B-VKGDPA2U7RNO');

CREATE TABLE `counters` (
  `name` varbinary(32) NOT NULL,
  `value` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO counters VALUES
('events', '248'),
('first_key', '0'),
('first_user', '0'),
('platform_sales', '0'),
('pruned_at', '0'),
('pruned_seq', '0'),
('schedule_chains', '0');

CREATE TABLE `deleted_schedules` (
  `id` bigint(20) NOT NULL,
  `name` varbinary(128) NOT NULL,
  `deleted_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `deleted_schedules_name` (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO deleted_schedules VALUES
('22', 'retired', '2236204800000');

CREATE TABLE `deliveries` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `webhook_id` bigint(20) NOT NULL,
  `event_id` bigint(20) NOT NULL,
  `event_type` varbinary(32) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `attempts` int(11) NOT NULL,
  `attempted_at` bigint(20) NOT NULL,
  `response_status` int(11) NOT NULL,
  `error` text NOT NULL,
  `message` varbinary(2048) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  KEY `deliveries_webhook` (`webhook_id`),
  KEY `deliveries_status` (`webhook_id`,`status`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO deliveries VALUES
('1', '1', '106', 'team.succeeded', 'SUCCEEDED', '2236204801000', '1', '2236204860000', '200', '', ''),
('8', '8', '106', 'team.succeeded', 'RETRYING', '2236204801000', '1', '2236204860000', '502', 'HTTP 502', '');

CREATE TABLE `events` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `seq` bigint(20) NOT NULL DEFAULT 0,
  `type` varbinary(32) NOT NULL,
  `occurred_at` bigint(20) NOT NULL,
  `actor` varchar(200) NOT NULL,
  `reason` varchar(500) NOT NULL,
  `scheduled_at` bigint(20) NOT NULL,
  `woken_by` varbinary(5) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `promotion_id` bigint(20) NOT NULL,
  `team_id` bigint(20) NOT NULL,
  `order_no` varbinary(512) NOT NULL,
  `refund_id` bigint(20) NOT NULL,
  `data` mediumblob NOT NULL,
  PRIMARY KEY (`id`),
  KEY `events_seq` (`seq`),
  KEY `events_subject` (`promotion_id`,`team_id`)
) ENGINE=InnoDB AUTO_INCREMENT=309 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO events VALUES
('1', '1', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '1', '0', '', '0', '{"id":1,"version":1,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('8', '8', 'promotion.updated', '2236204800000', 'admin', '一分钟', '0', '', 'm-1', '1', '0', '', '0', '{"id":1,"version":2,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:01:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0,"changes":{"ends_at":{"old":"2040-11-12T01:00:00.000Z","new":"2040-11-12T01:01:00.000Z"}}}'),
('15', '15', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '8', '0', '', '0', '{"id":8,"version":1,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"双十一 \'tea\' 🍵","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":3600,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":2,"currency":"CNY","metadata":{},"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('22', '22', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '15', '0', '', '0', '{"id":15,"version":1,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('29', '29', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '22', '0', '', '0', '{"id":22,"version":1,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('36', '36', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '8', '0', '', '0', '{"id":8,"version":2,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"双十一 \'tea\' 🍵","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":3600,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":2,"currency":"CNY","metadata":{},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('43', '43', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '15', '0', '', '0', '{"id":15,"version":2,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('50', '50', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '22', '0', '', '0', '{"id":22,"version":2,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('57', '57', 'schedule.failing', '2236204801000', 'system', '', '2236204800000', 'timer', '', '0', '0', '', '0', '{"name":"nightly","executor":"reindex","run_id":1,"error":"shard 1: 127.0.0.1:46315: HTTP 502","failing_since":"2040-11-11T00:00:01.000Z"}'),
('64', '64', 'task.dead', '2236204801000', 'system', '', '2236204801000', 'timer', '', '0', '0', '', '0', '{"id":36,"executor":"remind","key":"dead","state":"DEAD","run_at":"2040-11-11T00:00:01.000Z","params":null,"failures":1,"last_error":"127.0.0.1:46315: HTTP 502","retry_at":null,"started_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z","woken_by":"timer","node":"node-1"}'),
('71', '65', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-UVCWJFJFRAFL', '0', '{"id":1,"order_no":"O-UVCWJFJFRAFL","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-UVCWJFJFRAFL","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('78', '72', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-UVCWJFJFRAFL', '0', '{"id":1,"order_no":"O-UVCWJFJFRAFL","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-UVCWJFJFRAFL","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-1","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('85', '79', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', '', '0', '{"id":1,"promotion_id":8,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('92', '86', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-LUWVIO5CBPO6', '0', '{"id":8,"order_no":"O-LUWVIO5CBPO6","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-LUWVIO5CBPO6","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('99', '93', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-LUWVIO5CBPO6', '0', '{"id":8,"order_no":"O-LUWVIO5CBPO6","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-LUWVIO5CBPO6","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-8","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('106', '100', 'team.succeeded', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', '', '0', '{"id":1,"promotion_id":8,"merchant_id":"m-1","size":2,"status":"SUCCEEDED","paid_count":2,"virtual_count":0,"finished_at":"2040-11-11T00:00:01.000Z","seats_left":0,"joinable":false,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('113', '107', 'order.confirmed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-UVCWJFJFRAFL', '0', '{"id":1,"order_no":"O-UVCWJFJFRAFL","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-UVCWJFJFRAFL","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"CONFIRMED","payment_id":"P-1","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z","metadata":{}}'),
('120', '114', 'order.confirmed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '1', 'O-LUWVIO5CBPO6', '0', '{"id":8,"order_no":"O-LUWVIO5CBPO6","promotion_id":8,"merchant_id":"m-1","team_id":1,"buyer_id":"B-LUWVIO5CBPO6","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"CONFIRMED","payment_id":"P-8","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z","metadata":{}}'),
('127', '121', 'refund.requested', '2236204801000', 'admin', '破损', '0', '', 'm-1', '8', '1', 'O-LUWVIO5CBPO6', '1', '{"id":1,"payment_id":"P-8","order_no":"O-LUWVIO5CBPO6","promotion_id":8,"merchant_id":"m-1","team_id":1,"amount":90,"currency":"CNY","reason":"after_sale","status":"PENDING","attempt":1,"created_at":"2040-11-11T00:00:01.000Z","finished_at":null,"refund_no":"R-1","quantity":1,"restock":true,"restocked":1,"note":"破损"}'),
('134', '128', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', 'O-VKGDPA2U7RNO', '0', '{"id":15,"order_no":"O-VKGDPA2U7RNO","promotion_id":8,"merchant_id":"m-1","team_id":8,"buyer_id":"B-VKGDPA2U7RNO","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('141', '135', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', 'O-VKGDPA2U7RNO', '0', '{"id":15,"order_no":"O-VKGDPA2U7RNO","promotion_id":8,"merchant_id":"m-1","team_id":8,"buyer_id":"B-VKGDPA2U7RNO","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-15","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('148', '142', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', '', '0', '{"id":8,"promotion_id":8,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('155', '149', 'order.cancelled', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', 'O-VKGDPA2U7RNO', '0', '{"id":15,"order_no":"O-VKGDPA2U7RNO","promotion_id":8,"merchant_id":"m-1","team_id":8,"buyer_id":"B-VKGDPA2U7RNO","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"CANCELLED","cancel_reason":"requested","payment_id":"P-15","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z","metadata":{}}'),
('162', '156', 'team.failed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', '', '0', '{"id":8,"promotion_id":8,"merchant_id":"m-1","size":2,"status":"FAILED","paid_count":0,"virtual_count":0,"finished_at":"2040-11-11T00:00:01.000Z","seats_left":0,"joinable":false,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('169', '163', 'refund.requested', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '8', 'O-VKGDPA2U7RNO', '8', '{"id":8,"payment_id":"P-15","order_no":"O-VKGDPA2U7RNO","promotion_id":8,"merchant_id":"m-1","team_id":8,"amount":990,"currency":"CNY","reason":"requested","status":"PENDING","attempt":1,"created_at":"2040-11-11T00:00:01.000Z","finished_at":null,"quantity":0,"restock":false,"restocked":0}'),
('176', '170', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '15', 'O-G7KXL55BLEMY', '0', '{"id":22,"order_no":"O-G7KXL55BLEMY","promotion_id":8,"merchant_id":"m-1","team_id":15,"buyer_id":"B-G7KXL55BLEMY","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('183', '177', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '15', 'O-G7KXL55BLEMY', '0', '{"id":22,"order_no":"O-G7KXL55BLEMY","promotion_id":8,"merchant_id":"m-1","team_id":15,"buyer_id":"B-G7KXL55BLEMY","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-22","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('190', '184', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '15', '', '0', '{"id":15,"promotion_id":8,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('197', '191', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '15', 'O-DFGPSPEPTVKT', '0', '{"id":29,"order_no":"O-DFGPSPEPTVKT","promotion_id":8,"merchant_id":"m-1","team_id":15,"buyer_id":"B-DFGPSPEPTVKT","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('204', '198', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '8', '22', 'O-K4B36ZEEB5IA', '0', '{"id":36,"order_no":"O-K4B36ZEEB5IA","promotion_id":8,"merchant_id":"m-1","team_id":22,"buyer_id":"B-K4B36ZEEB5IA","sku":"SKU-HXAGNFSA","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('211', '205', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '15', '29', 'O-ILJMT63GOPRQ', '0', '{"id":43,"order_no":"O-ILJMT63GOPRQ","promotion_id":15,"merchant_id":"m-1","team_id":29,"buyer_id":"B-ILJMT63GOPRQ","sku":"SKU-2E5DC5BC","quantity":1,"goods_amount":990,"shipping_amount":800,"discount_amount":500,"amount":1290,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('218', '212', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '22', '36', 'O-RN3LK7UKIIBV', '0', '{"id":50,"order_no":"O-RN3LK7UKIIBV","promotion_id":22,"merchant_id":"m-1","team_id":36,"buyer_id":"B-RN3LK7UKIIBV","sku":"SKU-IOPOBDWO","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null,"metadata":{}}'),
('225', '219', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '15', '29', 'O-ILJMT63GOPRQ', '0', '{"id":43,"order_no":"O-ILJMT63GOPRQ","promotion_id":15,"merchant_id":"m-1","team_id":29,"buyer_id":"B-ILJMT63GOPRQ","sku":"SKU-2E5DC5BC","quantity":1,"goods_amount":990,"shipping_amount":800,"discount_amount":500,"amount":1290,"currency":"CNY","status":"PAID","payment_id":"cart","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('232', '226', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '15', '29', '', '0', '{"id":29,"promotion_id":15,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T03:00:00.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('239', '233', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '22', '36', 'O-RN3LK7UKIIBV', '0', '{"id":50,"order_no":"O-RN3LK7UKIIBV","promotion_id":22,"merchant_id":"m-1","team_id":36,"buyer_id":"B-RN3LK7UKIIBV","sku":"SKU-IOPOBDWO","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"PAID","payment_id":"cart","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null,"metadata":{}}'),
('246', '240', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '22', '36', '', '0', '{"id":36,"promotion_id":22,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T03:00:00.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('253', '247', 'promotion.paused', '2236204801000', 'admin', '', '0', '', 'm-1', '15', '0', '', '0', '{"id":15,"version":3,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"END","option_status":"CAN_OPEN","allowed_actions":["resume","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('260', '248', 'promotion.closed', '2236204860000', 'admin', '', '0', '', 'm-1', '22', '0', '', '0', '{"id":22,"version":3,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"status":"END","option_status":"NOTHING","allowed_actions":[],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":"2040-11-11T00:01:00.000Z","close_cause":"terminated","review":"APPROVED","review_reason":"","series_id":0,"cause":"terminated"}'),
('267', '0', 'platform_sale.created', '2236204860000', 'admin', '', '0', '', '', '0', '-1', '', '0', '{"id":1,"version":1,"name":"Double 11","description":"","kind":"flash_sale","starts_at":"2040-11-11T00:01:00.000Z","ends_at":"2040-11-11T01:00:00.000Z","time_zone":"UTC","announce_at":null,"enrol_until":"2040-11-11T00:01:00.000Z","max_price_percent":0,"state":"selling","enrolling":false,"series_id":0,"created_at":"2040-11-11T00:01:00.000Z","paused_at":null,"terminated_at":null}'),
('274', '0', 'promotion.created', '2236204860000', 'admin', '', '0', '', 'm-1', '29', '0', '', '0', '{"id":29,"version":1,"merchant_id":"m-1","kind":"flash_sale","platform_sale_id":1,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:01:00.000Z","ends_at":"2040-11-11T01:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":60,"team_size":0,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{"floor":"茶"},"status":"WAIT","option_status":"NOTHING","allowed_actions":["terminate"],"created_at":"2040-11-11T00:01:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('281', '0', 'promotion.opened', '2236204860000', 'system', '', '2236204860000', '', 'm-1', '29', '0', '', '0', '{"id":29,"version":2,"merchant_id":"m-1","kind":"flash_sale","platform_sale_id":1,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:01:00.000Z","ends_at":"2040-11-11T01:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":60,"team_size":0,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{"floor":"茶"},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:01:00.000Z","opened_at":"2040-11-11T00:01:00.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}'),
('288', '0', 'platform_sale.updated', '2236204860000', 'admin', '', '0', '', '', '0', '-1', '', '0', '{"id":1,"version":2,"name":"Double 11","description":"","kind":"flash_sale","starts_at":"2040-11-11T00:01:00.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","announce_at":null,"enrol_until":"2040-11-11T00:01:00.000Z","max_price_percent":0,"state":"selling","enrolling":false,"series_id":0,"created_at":"2040-11-11T00:01:00.000Z","paused_at":null,"terminated_at":null,"changes":{"ends_at":{"old":"2040-11-11T01:00:00.000Z","new":"2040-11-11T02:00:00.000Z"}}}'),
('295', '0', 'promotion.updated', '2236204860000', 'admin', '', '0', '', 'm-1', '29', '0', '', '0', '{"id":29,"version":3,"merchant_id":"m-1","kind":"flash_sale","platform_sale_id":1,"name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:01:00.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":60,"team_size":0,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{"floor":"茶"},"status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:01:00.000Z","opened_at":"2040-11-11T00:01:00.000Z","closed_at":null,"review":"APPROVED","review_reason":"","series_id":0,"changes":{"ends_at":{"old":"2040-11-11T01:00:00.000Z","new":"2040-11-11T02:00:00.000Z"}}}'),
('302', '0', 'order.placed', '2236204860000', 'admin', '', '0', '', 'm-1', '29', '-1076007676', 'O-KQWS5F3MX62N', '0', '{"id":57,"order_no":"O-KQWS5F3MX62N","promotion_id":29,"merchant_id":"m-1","team_id":0,"buyer_id":"B-KQWS5F3MX62N","sku":"SKU-NMKBWEDU","quantity":1,"goods_amount":990,"shipping_amount":0,"discount_amount":0,"amount":990,"currency":"CNY","status":"UNPAID","refunded_amount":0,"returned_quantity":0,"pay_by":"2040-11-11T00:31:00.000Z","created_at":"2040-11-11T00:01:00.000Z","paid_at":null,"finished_at":null,"metadata":{}}');

CREATE TABLE `goods` (
  `promotion_id` bigint(20) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `position` int(11) NOT NULL,
  `name` varchar(200) NOT NULL,
  `price` bigint(20) NOT NULL,
  `list_price` bigint(20) NOT NULL,
  `quota` bigint(20) NOT NULL,
  `taken` bigint(20) NOT NULL,
  `ordered` tinyint(1) NOT NULL,
  PRIMARY KEY (`promotion_id`,`sku`),
  KEY `goods_sku` (`sku`)
) ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO goods VALUES
('1', 'SKU-VMGNVZ6G', '0', '', '990', '990', '0', '0', '0'),
('8', 'SKU-HXAGNFSA', '0', '', '990', '990', '0', '4', '1'),
('15', 'SKU-2E5DC5BC', '0', '', '990', '990', '0', '1', '1'),
('22', 'SKU-IOPOBDWO', '0', '', '990', '990', '0', '1', '1'),
('29', 'SKU-NMKBWEDU', '0', '', '990', '1980', '0', '1', '1');

CREATE TABLE `idempotent_replies` (
  `id` varbinary(64) NOT NULL,
  `request` varbinary(64) NOT NULL,
  `reply` mediumblob NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idempotent_replies_age` (`created_at`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO idempotent_replies VALUES
('8fc464a3a7d7e62775e2e0a2fe26247b1a0e3dca93f4d085e97572ab2692ef4c', 'ca1e7dc8b12a2a262f8757932f34fd7e2620ff8a2f6288d7ea12eee3ac2e9edc', '{"id":1,"version":1,"merchant_id":"m-1","kind":"group_buy","platform_sale_id":0,"name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:00:00.000Z","time_zone":"UTC","announce_at":null,"remind_seconds":0,"team_size":2,"team_ttl_seconds":0,"team_remind_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","metadata":{},"goods":[{"sku":"SKU-VMGNVZ6G","name":"","price":990,"list_price":990,"quota":0,"taken":0}],"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"review":"APPROVED","review_reason":"","series_id":0}', '2236204800000'),
('f6e9857201f51d55cb220314a6c942fdf3e817a193d2c92e437a12c26f2dc2e9', 'ac616a77206cfa8abdca5f0d36e2634b757b7b7ece3614f8ad4abde17cea6ac6', '{"items":[{"id":1,"version":2,"starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:01:00.000Z","old_starts_at":"2040-11-12T00:00:00.000Z","old_ends_at":"2040-11-12T01:00:00.000Z"}]}', '2236204800000');

CREATE TABLE `merchants` (
  `id` varbinary(512) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO merchants VALUES
('m-1');

CREATE TABLE `migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=78 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO migrations VALUES
('1', '0', '1', '2026-12-30 19:03:07'),
('8', '1', '1', '2026-12-30 19:03:07'),
('15', '2', '1', '2026-12-30 19:03:07'),
('22', '3', '1', '2026-12-30 19:03:07'),
('29', '4', '1', '2026-12-30 19:03:07'),
('36', '5', '1', '2026-12-30 19:03:07'),
('43', '6', '1', '2026-12-30 19:03:07'),
('50', '7', '1', '2026-12-30 19:03:07'),
('57', '8', '1', '2026-12-30 19:03:07'),
('64', '9', '1', '2026-12-30 19:03:07'),
('71', '10', '1', '2026-12-30 19:03:07');

CREATE TABLE `orders` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `order_no` varbinary(512) NOT NULL,
  `promotion_id` bigint(20) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `team_id` bigint(20) NOT NULL,
  `buyer_id` varbinary(512) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `quantity` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `currency` varbinary(3) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `cancel_reason` varbinary(16) NOT NULL,
  `founder` tinyint(1) NOT NULL,
  `leader` tinyint(1) NOT NULL,
  `payment_id` varbinary(512) NOT NULL,
  `deadline` bigint(20) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `paid_at` bigint(20) NOT NULL,
  `finished_at` bigint(20) NOT NULL,
  `shipping_amount` bigint(20) NOT NULL DEFAULT 0,
  `discount_amount` bigint(20) NOT NULL DEFAULT 0,
  `placed_shipping` bigint(20) NOT NULL DEFAULT 0,
  `placed_discount` bigint(20) NOT NULL DEFAULT 0,
  `refunded_amount` bigint(20) NOT NULL DEFAULT 0,
  `returned_quantity` bigint(20) NOT NULL DEFAULT 0,
  `metadata` varbinary(8192) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  UNIQUE KEY `orders_no` (`order_no`),
  KEY `orders_team` (`team_id`),
  KEY `orders_buyer` (`buyer_id`,`promotion_id`),
  KEY `orders_promotion` (`promotion_id`),
  KEY `orders_merchant` (`merchant_id`),
  KEY `orders_status` (`status`,`promotion_id`,`id`,`buyer_id`,`quantity`,`amount`),
  KEY `orders_placed` (`promotion_id`,`created_at`),
  KEY `orders_created` (`created_at`),
  KEY `orders_merchant_created` (`merchant_id`,`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=64 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO orders VALUES
('1', 'O-UVCWJFJFRAFL', '8', 'm-1', '1', 'B-UVCWJFJFRAFL', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'CONFIRMED', '', '1', '1', 'P-1', '2236206601000', '2236204801000', '2236204801000', '2236204801000', '0', '0', '0', '0', '0', '0', ''),
('8', 'O-LUWVIO5CBPO6', '8', 'm-1', '1', 'B-LUWVIO5CBPO6', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'CONFIRMED', '', '0', '0', 'P-8', '2236206601000', '2236204801000', '2236204801000', '2236204801000', '0', '0', '0', '0', '90', '1', ''),
('15', 'O-VKGDPA2U7RNO', '8', 'm-1', '8', 'B-VKGDPA2U7RNO', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'CANCELLED', 'requested', '1', '1', 'P-15', '2236206601000', '2236204801000', '2236204801000', '2236204801000', '0', '0', '0', '0', '0', '0', ''),
('22', 'O-G7KXL55BLEMY', '8', 'm-1', '15', 'B-G7KXL55BLEMY', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'PAID', '', '1', '1', 'P-22', '2236206601000', '2236204801000', '2236204801000', '0', '0', '0', '0', '0', '0', '0', ''),
('29', 'O-DFGPSPEPTVKT', '8', 'm-1', '15', 'B-DFGPSPEPTVKT', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'UNPAID', '', '0', '0', '', '2236206601000', '2236204801000', '0', '0', '0', '0', '0', '0', '0', '0', ''),
('36', 'O-K4B36ZEEB5IA', '8', 'm-1', '22', 'B-K4B36ZEEB5IA', 'SKU-HXAGNFSA', '1', '990', 'CNY', 'UNPAID', '', '1', '1', '', '2236206601000', '2236204801000', '0', '0', '0', '0', '0', '0', '0', '0', ''),
('43', 'O-ILJMT63GOPRQ', '15', 'm-1', '29', 'B-ILJMT63GOPRQ', 'SKU-2E5DC5BC', '1', '1290', 'CNY', 'PAID', '', '1', '1', 'cart', '2236206601000', '2236204801000', '2236204801000', '0', '800', '500', '800', '500', '0', '0', ''),
('50', 'O-RN3LK7UKIIBV', '22', 'm-1', '36', 'B-RN3LK7UKIIBV', 'SKU-IOPOBDWO', '1', '990', 'CNY', 'PAID', '', '1', '1', 'cart', '2236206601000', '2236204801000', '2236204801000', '0', '0', '0', '0', '0', '0', '0', ''),
('57', 'O-KQWS5F3MX62N', '29', 'm-1', '0', 'B-KQWS5F3MX62N', 'SKU-NMKBWEDU', '1', '990', 'CNY', 'UNPAID', '', '0', '0', '', '2236206660000', '2236204860000', '0', '0', '0', '0', '0', '0', '0', '0', '');

CREATE TABLE `payments` (
  `id` varbinary(512) NOT NULL,
  `order_id` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `received_at` bigint(20) NOT NULL,
  `part` int(11) NOT NULL DEFAULT 0,
  `paid_at` bigint(20) NOT NULL DEFAULT 0,
  `promotion_id` bigint(20) NOT NULL DEFAULT 0,
  `merchant_id` varbinary(512) NOT NULL DEFAULT '',
  `currency` varbinary(3) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`,`part`),
  KEY `payments_order` (`order_id`),
  KEY `payments_received` (`received_at`,`id`,`part`,`currency`,`amount`),
  KEY `payments_merchant` (`merchant_id`,`received_at`,`id`,`part`,`currency`,`amount`),
  KEY `payments_promotion` (`promotion_id`,`received_at`,`id`,`part`,`currency`,`amount`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO payments VALUES
('P-1', '1', '990', '2236204801000', '0', '0', '8', 'm-1', 'CNY'),
('P-15', '15', '990', '2236204801000', '0', '0', '8', 'm-1', 'CNY'),
('P-22', '22', '990', '2236204801000', '0', '0', '8', 'm-1', 'CNY'),
('P-8', '8', '990', '2236204801000', '0', '0', '8', 'm-1', 'CNY'),
('cart', '43', '1290', '2236204801000', '0', '0', '15', 'm-1', 'CNY'),
('cart', '50', '990', '2236204801000', '1', '0', '22', 'm-1', 'CNY');

CREATE TABLE `platform_sale_acts` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `sale_id` bigint(20) NOT NULL,
  `action` varbinary(16) NOT NULL,
  `acted_at` bigint(20) NOT NULL,
  `actor` varchar(200) NOT NULL,
  `reason` varchar(500) NOT NULL,
  `starts_at` bigint(20) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  `announce_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `platform_sale_acts_sale` (`sale_id`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO platform_sale_acts VALUES
('1', '1', 'move', '2236204860000', 'admin', '', '2236204860000', '2236212000000', '0');

CREATE TABLE `platform_sales` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `version` bigint(20) NOT NULL,
  `name` varchar(200) NOT NULL,
  `description` text NOT NULL,
  `kind` varbinary(16) NOT NULL,
  `starts_at` bigint(20) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  `time_zone` varbinary(64) NOT NULL,
  `announce_at` bigint(20) NOT NULL,
  `enrol_until` bigint(20) NOT NULL,
  `max_price_percent` bigint(20) NOT NULL,
  `series_id` bigint(20) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `paused_at` bigint(20) NOT NULL,
  `terminated_at` bigint(20) NOT NULL,
  `last_act` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `platform_sales_end` (`ends_at`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO platform_sales VALUES
('1', '2', 'Double 11', '', 'flash_sale', '2236204860000', '2236212000000', 'UTC', '0', '2236204860000', '0', '0', '2236204860000', '0', '0', '1');

CREATE TABLE `probes` (
  `id` varbinary(32) NOT NULL,
  `ballast` mediumblob NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

CREATE TABLE `promotions` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `version` bigint(20) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `name` varchar(200) NOT NULL,
  `folded_name` blob NOT NULL,
  `title` varchar(200) NOT NULL,
  `description` text NOT NULL,
  `starts_at` bigint(20) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  `time_zone` varbinary(64) NOT NULL,
  `team_size` bigint(20) NOT NULL,
  `team_ttl_seconds` bigint(20) NOT NULL,
  `pay_timeout_seconds` bigint(20) NOT NULL,
  `virtual_fill_min` bigint(20) NOT NULL,
  `limit_per_order` bigint(20) NOT NULL,
  `limit_per_buyer` bigint(20) NOT NULL,
  `currency` varbinary(3) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `option_status` varbinary(16) NOT NULL,
  `close_cause` varbinary(16) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `opened_at` bigint(20) NOT NULL,
  `closed_at` bigint(20) NOT NULL,
  `kind` varbinary(16) NOT NULL DEFAULT 'group_buy',
  `metadata` varbinary(8192) NOT NULL DEFAULT '',
  `announce_at` bigint(20) NOT NULL DEFAULT 0,
  `remind_seconds` bigint(20) NOT NULL DEFAULT 0,
  `team_remind_seconds` bigint(20) NOT NULL DEFAULT 0,
  `series_id` bigint(20) NOT NULL DEFAULT 0,
  `repeats_id` bigint(20) NOT NULL DEFAULT 0,
  `review` varbinary(16) NOT NULL DEFAULT 'APPROVED',
  `review_reason` varchar(500) NOT NULL DEFAULT '',
  `rejected_at` bigint(20) NOT NULL DEFAULT 0,
  `once_rejected` tinyint(1) NOT NULL DEFAULT 0,
  `platform_sale_id` bigint(20) NOT NULL DEFAULT 0,
  `last_act` bigint(20) NOT NULL DEFAULT 0,
  `sale_paused` tinyint(1) NOT NULL DEFAULT 0,
  `paused_by_sale` tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  KEY `promotions_merchant` (`merchant_id`),
  KEY `promotions_start` (`starts_at`,`ends_at`),
  KEY `promotions_end` (`ends_at`,`starts_at`),
  KEY `promotions_agenda` (`merchant_id`,`starts_at`,`ends_at`),
  KEY `promotions_cause` (`close_cause`),
  KEY `promotions_series` (`series_id`),
  KEY `promotions_review` (`review`),
  KEY `promotions_sale` (`platform_sale_id`)
) ENGINE=InnoDB AUTO_INCREMENT=36 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO promotions VALUES
('1', '2', 'm-1', 'Tea', 'tea', '', '', '2236291200000', '2236294860000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'WAIT', 'NOTHING', '', '2236204800000', '0', '0', 'group_buy', '', '0', '0', '0', '0', '0', 'APPROVED', '', '0', '0', '0', '0', '0', '0'),
('8', '2', 'm-1', '双十一 \'tea\' 🍵', '双十一 \'tea\' 🍵', '', '', '2236204801000', '2236212000000', 'UTC', '2', '3600', '1800', '0', '0', '2', 'CNY', 'UNDERWAY', 'CAN_CLOSE', '', '2236204800000', '2236204801000', '0', 'group_buy', '', '0', '0', '0', '0', '0', 'APPROVED', '', '0', '0', '0', '0', '0', '0'),
('15', '3', 'm-1', 'Tea', 'tea', '', '', '2236204801000', '2236215600000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'END', 'CAN_OPEN', '', '2236204800000', '2236204801000', '0', 'group_buy', '', '0', '0', '0', '0', '0', 'APPROVED', '', '0', '0', '0', '0', '0', '0'),
('22', '3', 'm-1', 'Tea', 'tea', '', '', '2236204801000', '2236215600000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'END', 'NOTHING', 'terminated', '2236204800000', '2236204801000', '2236204860000', 'group_buy', '', '0', '0', '0', '0', '0', 'APPROVED', '', '0', '0', '0', '0', '0', '0'),
('29', '3', 'm-1', 'Tea', 'tea', '', '', '2236204860000', '2236212000000', 'UTC', '0', '0', '1800', '0', '0', '0', 'CNY', 'UNDERWAY', 'CAN_CLOSE', '', '2236204860000', '2236204860000', '0', 'flash_sale', '{"floor":"茶"}', '0', '60', '0', '0', '0', 'APPROVED', '', '0', '0', '1', '1', '0', '0');

CREATE TABLE `refund_numbers` (
  `refund_no` varbinary(512) NOT NULL,
  PRIMARY KEY (`refund_no`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO refund_numbers VALUES
('R-1');

CREATE TABLE `refunds` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `payment_id` varbinary(512) NOT NULL,
  `order_no` varbinary(512) NOT NULL,
  `promotion_id` bigint(20) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `team_id` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `currency` varbinary(3) NOT NULL,
  `reason` varbinary(32) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `attempt` bigint(20) NOT NULL,
  `detail` varchar(2000) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `finished_at` bigint(20) NOT NULL,
  `received_at` bigint(20) NOT NULL DEFAULT 0,
  `refund_no` varbinary(512) NOT NULL DEFAULT '',
  `quantity` bigint(20) NOT NULL DEFAULT 0,
  `restock` tinyint(1) NOT NULL DEFAULT 0,
  `restocked` bigint(20) NOT NULL DEFAULT 0,
  `note` varchar(500) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  UNIQUE KEY `refunds_part` (`payment_id`,`order_no`,`refund_no`),
  KEY `refunds_order` (`order_no`),
  KEY `refunds_promotion` (`promotion_id`),
  KEY `refunds_merchant` (`merchant_id`),
  KEY `refunds_status` (`status`),
  KEY `refunds_received` (`received_at`,`id`,`status`,`merchant_id`,`promotion_id`,`currency`,`amount`),
  KEY `refunds_created` (`created_at`),
  KEY `refunds_status_created` (`status`,`created_at`),
  KEY `refunds_merchant_created` (`merchant_id`,`created_at`),
  KEY `refunds_promotion_created` (`promotion_id`,`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO refunds VALUES
('1', 'P-8', 'O-LUWVIO5CBPO6', '8', 'm-1', '1', '90', 'CNY', 'after_sale', 'PENDING', '1', '', '2236204801000', '0', '2236204801000', 'R-1', '1', '1', '1', '破损'),
('8', 'P-15', 'O-VKGDPA2U7RNO', '8', 'm-1', '8', '990', 'CNY', 'requested', 'PENDING', '1', '', '2236204801000', '0', '2236204801000', '', '0', '0', '0', '');

CREATE TABLE `remote_calls` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `task_id` bigint(20) NOT NULL,
  `firing` varbinary(32) NOT NULL,
  `executor` varbinary(128) NOT NULL,
  `protocol` varbinary(16) NOT NULL,
  `job_id` int(11) NOT NULL,
  `url` blob NOT NULL,
  `registered` tinyint(1) NOT NULL,
  `attempt` int(11) NOT NULL,
  `last_attempt` tinyint(1) NOT NULL,
  `shard_index` int(11) NOT NULL,
  `shard_total` int(11) NOT NULL,
  `outcome` varbinary(16) NOT NULL,
  `accepted` tinyint(1) NOT NULL,
  `started_at` bigint(20) NOT NULL,
  `deadline` bigint(20) NOT NULL,
  `finished_at` bigint(20) NOT NULL,
  `reply` blob NOT NULL,
  PRIMARY KEY (`id`),
  KEY `remote_calls_task` (`task_id`),
  KEY `remote_calls_open` (`outcome`,`executor`,`job_id`)
) ENGINE=InnoDB AUTO_INCREMENT=29 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_calls VALUES
('1', '29', '417f4e7ca79b9b08b8f43403c5b010e7', 'billing', 'standard', '0', 'http://shop.invalid/up', '0', '1', '0', '0', '1', 'RUNNING', '1', '2236204801000', '2236205401000', '0', ''),
('8', '22', '651092c12fe9cbb6f31f9cdc3255d2fa', 'reindex', 'standard', '0', 'http://shop.invalid/up', '0', '1', '0', '0', '2', 'SUCCEEDED', '0', '2236204801000', '0', '2236204801000', ''),
('15', '22', '651092c12fe9cbb6f31f9cdc3255d2fa', 'reindex', 'standard', '0', 'http://shop.invalid/down', '0', '1', '0', '1', '2', 'FAILED', '0', '2236204801000', '0', '2236204801000', 'HTTP 502'),
('22', '22', '651092c12fe9cbb6f31f9cdc3255d2fa', 'reindex', 'standard', '0', 'http://shop.invalid/down', '0', '2', '0', '1', '2', 'FAILED', '0', '2236204860000', '0', '2236204860000', 'HTTP 502');

CREATE TABLE `remote_executors` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varbinary(128) NOT NULL,
  `urls` mediumblob NOT NULL,
  `heartbeats` mediumblob NOT NULL,
  `routing` varbinary(16) NOT NULL,
  `timeout_seconds` bigint(20) NOT NULL,
  `max_attempts` bigint(20) NOT NULL,
  `concurrency` bigint(20) NOT NULL,
  `secret` varbinary(64) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `protocol` varbinary(16) NOT NULL DEFAULT 'standard',
  `completion` varbinary(16) NOT NULL DEFAULT 'reply',
  `retired` blob DEFAULT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=22 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_executors VALUES
('1', 'reindex', '["http://shop.invalid/up","http://shop.invalid/down"]', '{}', 'broadcast', '30', '10', '16', 'whsec_z7QZrlxKUdRz72hv5p1lHfVDY3gOULQd8Zu/Cq6z26g=', '2236204800000', 'standard', 'reply', NULL),
('8', 'remind', '["http://shop.invalid/down"]', '{}', 'round_robin', '30', '1', '16', 'whsec_ZFLt8rOyC69sz4XNf9YnVCePPAKKnYn88uPWNYdksvU=', '2236204800000', 'standard', 'reply', NULL),
('15', 'billing', '["http://shop.invalid/up"]', '{}', 'round_robin', '600', '10', '16', 'whsec_RMURnHb11C/X2iTPD9WTEKWbMHPYyzx+FY8YeOo9RU8=', '2236204800000', 'standard', 'callback', NULL);

CREATE TABLE `remote_handlers` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varbinary(1020) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_handlers VALUES
('1', 'invoices');

CREATE TABLE `remote_shards` (
  `firing` varbinary(32) NOT NULL,
  `shard_index` bigint(20) NOT NULL,
  `task_id` bigint(20) NOT NULL,
  `url` blob NOT NULL,
  `done` tinyint(1) NOT NULL,
  PRIMARY KEY (`firing`,`shard_index`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_shards VALUES
('651092c12fe9cbb6f31f9cdc3255d2fa', '0', '22', 'http://shop.invalid/up', '1'),
('651092c12fe9cbb6f31f9cdc3255d2fa', '1', '22', 'http://shop.invalid/down', '0');

CREATE TABLE `schedule_runs` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `schedule_id` bigint(20) NOT NULL,
  `executor` varbinary(128) NOT NULL,
  `scheduled_at` bigint(20) NOT NULL,
  `requested_by` varbinary(800) NOT NULL,
  `outcome` varbinary(16) NOT NULL,
  `skip_reason` varbinary(16) NOT NULL,
  `skipped_until` bigint(20) NOT NULL,
  `started_at` bigint(20) NOT NULL,
  `finished_at` bigint(20) NOT NULL,
  `node` varbinary(255) NOT NULL,
  `failures` int(11) NOT NULL,
  `error` blob NOT NULL,
  `result` blob DEFAULT NULL,
  `handler` varbinary(1020) NOT NULL DEFAULT '',
  `routing` varbinary(16) NOT NULL DEFAULT '',
  `timeout_seconds` bigint(20) NOT NULL DEFAULT 0,
  `max_attempts` bigint(20) NOT NULL DEFAULT 0,
  `params` mediumblob DEFAULT NULL,
  `follows` varbinary(128) NOT NULL DEFAULT '',
  PRIMARY KEY (`id`),
  KEY `schedule_runs_history` (`schedule_id`),
  KEY `schedule_runs_finish` (`finished_at`,`schedule_id`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO schedule_runs VALUES
('1', '15', 'reindex', '2236204800000', 'admin', 'RUNNING', '', '0', '0', '0', '', '0', '', NULL, '', '', '0', '0', NULL, '');

CREATE TABLE `schedules` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varbinary(128) NOT NULL,
  `executor` varbinary(128) NOT NULL,
  `params` mediumblob DEFAULT NULL,
  `cron` varbinary(1000) NOT NULL,
  `time_zone` varbinary(64) NOT NULL,
  `fixed_rate_seconds` bigint(20) NOT NULL,
  `fixed_delay_seconds` bigint(20) NOT NULL,
  `misfire` varbinary(16) NOT NULL,
  `overlap` varbinary(16) NOT NULL,
  `paused` tinyint(1) NOT NULL,
  `built_in` tinyint(1) NOT NULL,
  `next_at` bigint(20) NOT NULL,
  `last_at` bigint(20) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `handler` varbinary(1020) NOT NULL DEFAULT '',
  `routing` varbinary(16) NOT NULL DEFAULT '',
  `timeout_seconds` bigint(20) NOT NULL DEFAULT 0,
  `max_attempts` bigint(20) NOT NULL DEFAULT 0,
  `description` varbinary(2000) NOT NULL DEFAULT '',
  `manual` tinyint(1) NOT NULL DEFAULT 0,
  `successors` mediumblob DEFAULT NULL,
  `failing_since` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`),
  KEY `schedules_failing` (`failing_since`)
) ENGINE=InnoDB AUTO_INCREMENT=29 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO schedules VALUES
('1', 'prune', 'prune', NULL, '', '', '0', '300', 'fire_once', 'skip', '0', '1', '2236205100000', '0', '2236204800000', '', '', '0', '0', '', '0', NULL, '0'),
('8', 'reconcile', 'reconcile', NULL, '', '', '0', '300', 'fire_once', 'skip', '0', '1', '2236205100000', '0', '2236204800000', '', '', '0', '0', '', '0', NULL, '0'),
('15', 'nightly', 'reindex', NULL, '0 0 3 * * ?', 'Asia/Shanghai', '0', '0', 'fire_once', 'skip', '0', '0', '2236273200000', '0', '2236204800000', '', '', '0', '0', '', '0', NULL, '2236204801000');

CREATE TABLE `sign_in_attempts` (
  `ends_at` bigint(20) NOT NULL,
  `subject` varbinary(64) NOT NULL,
  `tries` int(11) NOT NULL,
  PRIMARY KEY (`ends_at`,`subject`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO sign_in_attempts VALUES
('2236205100000', '5d3105be90580f4271c69738a706a8bdba4008f6a5fe5e65ef85500d1f3f3b00', '0'),
('2236205100000', '80d07fe1bb070cf80bd8b39bc8f407de6370c568268fb45a13de0d7193684a62', '1'),
('2236205100000', 'b3d7b9d36765e75264f89d630666aeeff47c5b18b1eca4ad38904d82c5abc49b', '0'),
('2236205100000', 'b773bbbc5141b5023db63e9213b9768ffc4f842d99a38c70e799b83f7faa84dc', '1'),
('2236205100000', 'e0f3744cf59b46331875bfab9d4dd9e13db8fdb9daae9ac5307c02a3f71d697e', '1');

CREATE TABLE `sign_ins` (
  `hash` varbinary(64) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  `expires_at` bigint(20) NOT NULL,
  PRIMARY KEY (`hash`),
  KEY `sign_ins_user` (`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO sign_ins VALUES
('ff5c123f5ab9b21cbc4c5e1c1de599cd61c1ea51d8e3f3dd96c2a5f9f85e7b1e', '1', '2236809600000');

CREATE TABLE `slots` (
  `promotion_id` bigint(20) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `starts_at` bigint(20) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  `platform_sale_id` bigint(20) NOT NULL DEFAULT 0,
  `shown_at` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`promotion_id`,`sku`),
  KEY `slots_sku` (`merchant_id`,`sku`,`ends_at`),
  KEY `slots_shown` (`merchant_id`,`sku`,`shown_at`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO slots VALUES
('1', 'SKU-VMGNVZ6G', 'm-1', '2236291200000', '2236294860000', '0', '2236291200000'),
('8', 'SKU-HXAGNFSA', 'm-1', '2236204801000', '2236212000000', '0', '2236204801000'),
('15', 'SKU-2E5DC5BC', 'm-1', '2236204801000', '2236215600000', '0', '2236204801000'),
('29', 'SKU-NMKBWEDU', 'm-1', '0', '9223372036854775807', '1', '0');

CREATE TABLE `task_handlers` (
  `task_id` bigint(20) NOT NULL,
  `handler_id` bigint(20) NOT NULL,
  PRIMARY KEY (`task_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO task_handlers VALUES
('29', '1');

CREATE TABLE `teams` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `promotion_id` bigint(20) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `status` varbinary(16) NOT NULL,
  `size` bigint(20) NOT NULL,
  `seats_taken` bigint(20) NOT NULL,
  `paid_count` bigint(20) NOT NULL,
  `virtual_count` bigint(20) NOT NULL,
  `deadline` bigint(20) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `finished_at` bigint(20) NOT NULL,
  `reminded_of` bigint(20) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`),
  KEY `teams_promotion` (`promotion_id`),
  KEY `teams_merchant` (`merchant_id`),
  KEY `teams_status` (`status`,`promotion_id`)
) ENGINE=InnoDB AUTO_INCREMENT=43 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO teams VALUES
('1', '8', 'm-1', 'SUCCEEDED', '2', '2', '2', '0', '2236208401000', '2236204801000', '2236204801000', '0'),
('8', '8', 'm-1', 'FAILED', '2', '0', '0', '0', '2236208401000', '2236204801000', '2236204801000', '0'),
('15', '8', 'm-1', 'FORMING', '2', '2', '1', '0', '2236208401000', '2236204801000', '0', '0'),
('22', '8', 'm-1', 'PENDING', '2', '1', '0', '0', '0', '2236204801000', '0', '0'),
('29', '15', 'm-1', 'FORMING', '2', '1', '1', '0', '0', '2236204801000', '0', '0'),
('36', '22', 'm-1', 'FORMING', '2', '1', '1', '0', '0', '2236204801000', '0', '0');

CREATE TABLE `trigger_migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO trigger_migrations VALUES
('1', '0', '1', '2026-12-30 19:03:07'),
('8', '1', '1', '2026-12-30 19:03:07');

CREATE TABLE `trigger_tasks` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `executor` varbinary(128) NOT NULL,
  `task_key` varbinary(255) NOT NULL,
  `live` tinyint(4) DEFAULT NULL,
  `state` varbinary(9) NOT NULL,
  `version` bigint(20) NOT NULL,
  `scheduled_at` bigint(20) NOT NULL,
  `due_at` bigint(20) NOT NULL,
  `params` mediumblob NOT NULL,
  `failures` int(11) NOT NULL,
  `last_error` blob NOT NULL,
  `woken_by` varbinary(5) NOT NULL,
  `node` varbinary(255) NOT NULL,
  `started_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `trigger_tasks_key` (`task_key`,`executor`,`live`),
  KEY `trigger_tasks_due` (`state`,`executor`,`due_at`)
) ENGINE=InnoDB AUTO_INCREMENT=225 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO trigger_tasks VALUES
('1', 'schedule.fire', '1', '1', 'SCHEDULED', '1', '2236205100000', '2236205100000', '', '0', '', '', 'node-1', '0'),
('8', 'schedule.fire', '8', '1', 'SCHEDULED', '1', '2236205100000', '2236205100000', '', '0', '', '', 'node-1', '0'),
('15', 'schedule.fire', '15', '1', 'SCHEDULED', '1', '2236273200000', '2236273200000', '', '0', '', '', 'node-1', '0'),
('22', 'reindex', 'schedule:nightly:1', '1', 'RETRYING', '5', '2236204800000', '2236204862076', '', '2', 'shard 1: 127.0.0.1:46315: HTTP 502', 'timer', 'node-1', '2236204860000'),
('29', 'billing', 'waiting', '1', 'AWAITING', '3', '2236204801000', '2236205401000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('36', 'remind', 'dead', NULL, 'DEAD', '3', '2236204801000', '2236204801000', '', '1', '127.0.0.1:46315: HTTP 502', 'timer', 'node-1', '2236204801000'),
('43', 'remind', 'later', '1', 'SCHEDULED', '1', '2236208400000', '2236208400000', '{"text":"it\'s 开团"}', '0', '', '', 'node-1', '0'),
('50', 'promotion.open', '1', '1', 'SCHEDULED', '1', '2236291200000', '2236291200000', '', '0', '', '', 'node-1', '0'),
('57', 'promotion.open', '8', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('64', 'promotion.open', '15', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('71', 'promotion.open', '22', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('78', 'promotion.close', '8', '1', 'SCHEDULED', '1', '2236212000000', '2236212000000', '', '0', '', '', 'node-1', '0'),
('85', 'promotion.close', '15', '1', 'SCHEDULED', '1', '2236215600000', '2236215600000', '', '0', '', '', 'node-1', '0'),
('92', 'promotion.close', '22', NULL, 'CANCELLED', '2', '2236215600000', '2236204860000', '', '0', '', '', 'node-1', '0'),
('99', 'order.timeout', '1', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('106', 'team.expiry', '1', NULL, 'CANCELLED', '2', '2236208401000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('113', 'order.timeout', '8', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('120', 'order.timeout', '15', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('127', 'team.expiry', '8', NULL, 'CANCELLED', '2', '2236208401000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('134', 'order.timeout', '22', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('141', 'team.expiry', '15', '1', 'SCHEDULED', '1', '2236208401000', '2236208401000', '', '0', '', '', 'node-1', '0'),
('148', 'order.timeout', '29', '1', 'SCHEDULED', '1', '2236206601000', '2236206601000', '', '0', '', '', 'node-1', '0'),
('155', 'order.timeout', '36', '1', 'SCHEDULED', '1', '2236206601000', '2236206601000', '', '0', '', '', 'node-1', '0'),
('162', 'order.timeout', '43', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('169', 'order.timeout', '50', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('176', 'webhook:1', '1', NULL, 'DONE', '2', '2236204801000', '2236204860000', '', '0', '', 'timer', 'node-1', '2236204860000'),
('183', 'webhook:8', '8', '1', 'RETRYING', '3', '2236204801000', '2236204861105', '', '1', 'HTTP 502', 'timer', 'node-1', '2236204860000'),
('190', 'promotion.settle', '22', '1', 'SCHEDULED', '1', '2236204860000', '2236204860000', '', '0', '', '', 'node-1', '0'),
('197', 'pintuan:promotion.ending', '29', '1', 'SCHEDULED', '2', '2236211940000', '2236211940000', '0', '0', '', '', 'node-1', '0'),
('204', 'promotion.close', '29', '1', 'SCHEDULED', '2', '2236212000000', '2236212000000', '', '0', '', '', 'node-1', '0'),
('211', 'pintuan:platform_sale.follow', '1', '1', 'SCHEDULED', '1', '2236204860000', '2236204860000', '', '0', '', '', 'node-1', '0'),
('218', 'order.timeout', '57', '1', 'SCHEDULED', '1', '2236206660000', '2236206660000', '', '0', '', '', 'node-1', '0');

CREATE TABLE `users` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varbinary(800) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `password_hash` varbinary(255) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=8 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO users VALUES
('1', '运营', 'ops', '', '$2a$04$eqqgXd9h1S99QHrFblBsfO6mP5yrQNiMRq4uMluTlJtn77CfKVIvi', '2236204800000');

CREATE TABLE `webhooks` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `url` varchar(2000) NOT NULL,
  `events` text NOT NULL,
  `secret` varbinary(64) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  `deleted` tinyint(1) NOT NULL,
  `feed_cursor` bigint(20) NOT NULL,
  `replay_cursor` bigint(20) NOT NULL,
  `replay_end` bigint(20) NOT NULL,
  `replay_since` bigint(20) NOT NULL,
  `format` varbinary(16) NOT NULL DEFAULT 'standard',
  `language` varbinary(8) NOT NULL DEFAULT '',
  `bot_secret` varbinary(800) NOT NULL DEFAULT '',
  `next_call_at` bigint(20) NOT NULL DEFAULT 0,
  `next_message_at` bigint(20) NOT NULL DEFAULT 0,
  `retired` blob DEFAULT NULL,
  `disabled` tinyint(1) NOT NULL DEFAULT 0,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=15 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO webhooks VALUES
('1', 'http://shop.invalid/up', '["team.succeeded"]', 'whsec_q+Woqu9m5d8iQ/gQZ1KchfL9SsZgT94jw4u2Uj61GEI=', '2236204800000', '0', '247', '0', '0', '0', 'standard', '', '', '0', '0', NULL, '0'),
('8', 'http://shop.invalid/down', '["team.succeeded"]', 'whsec_lJf6kRvXFSocxlFhur0hUgBIRvquSArUmZi/Sj4nvt4=', '2236204800000', '0', '247', '0', '0', '0', 'standard', '', '', '0', '0', NULL, '0');
