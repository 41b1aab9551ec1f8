CREATE TABLE `api_keys` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `hash` varbinary(64) NOT NULL,
  `name` varchar(200) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `hash` (`hash`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO api_keys VALUES
('1', 'd221c26d2edcdc59578867873171169c8102566d5c4ca844591d5c41c77df52f', 'checkout', 'shop', '', '2236204800000');

CREATE TABLE `buyers` (
  `promotion_id` bigint(20) NOT NULL,
  `buyer_id` varbinary(512) NOT NULL,
  PRIMARY KEY (`promotion_id`,`buyer_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO buyers VALUES
('2', 'B-6QHXTCZA4KVH'),
('2', 'B-EXXKRSLYM52L'),
('2', 'B-OTO3HUP5X5NM'),
('2', 'B-QKS6IC6UIE5D'),
('2', 'B-S5B43YW7NGM3'),
('2', 'B-TKVVL5UN36D7');

CREATE TABLE `counters` (
  `name` varbinary(32) NOT NULL,
  `value` bigint(20) NOT NULL,
  PRIMARY KEY (`name`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO counters VALUES
('events', '36'),
('first_key', '0'),
('first_user', '0');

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
  PRIMARY KEY (`id`),
  KEY `deliveries_webhook` (`webhook_id`),
  KEY `deliveries_status` (`webhook_id`,`status`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO deliveries VALUES
('1', '1', '15', 'team.succeeded', 'SUCCEEDED', '2236204801000', '1', '2236204860000', '200', ''),
('2', '2', '15', 'team.succeeded', 'RETRYING', '2236204801000', '1', '2236204860000', '502', 'HTTP 502');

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
) ENGINE=InnoDB AUTO_INCREMENT=37 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO events VALUES
('1', '1', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '1', '0', '', '0', '{"id":1,"version":1,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null}'),
('2', '2', 'promotion.updated', '2236204800000', 'admin', '一分钟', '0', '', 'm-1', '1', '0', '', '0', '{"id":1,"version":2,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:01:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null,"changes":{"ends_at":{"old":"2040-11-12T01:00:00.000Z","new":"2040-11-12T01:01:00.000Z"}}}'),
('3', '3', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '2', '0', '', '0', '{"id":2,"version":1,"merchant_id":"m-1","name":"双十一 \'tea\' 🍵","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":3600,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":2,"currency":"CNY","status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null}'),
('4', '4', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '3', '0', '', '0', '{"id":3,"version":1,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null}'),
('5', '5', 'promotion.created', '2236204800000', 'admin', '', '0', '', 'm-1', '4', '0', '', '0', '{"id":4,"version":1,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null}'),
('6', '6', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '2', '0', '', '0', '{"id":2,"version":2,"merchant_id":"m-1","name":"双十一 \'tea\' 🍵","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T02:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":3600,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":2,"currency":"CNY","status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null}'),
('7', '7', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '3', '0', '', '0', '{"id":3,"version":2,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null}'),
('8', '8', 'promotion.opened', '2236204801000', 'system', '', '2236204801000', 'timer', 'm-1', '4', '0', '', '0', '{"id":4,"version":2,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"UNDERWAY","option_status":"CAN_CLOSE","allowed_actions":["pause","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null}'),
('9', '9', 'task.dead', '2236204801000', 'system', '', '2236204801000', 'timer', '', '0', '0', '', '0', '{"id":5,"executor":"remind","key":"dead","state":"DEAD","run_at":"2040-11-11T00:00:01.000Z","params":null,"failures":1,"last_error":"127.0.0.1:44617: HTTP 502","retry_at":null,"started_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z","woken_by":"timer","node":"node-1"}'),
('10', '10', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-6QHXTCZA4KVH', '0', '{"id":1,"order_no":"O-6QHXTCZA4KVH","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-6QHXTCZA4KVH","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('11', '11', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-6QHXTCZA4KVH', '0', '{"id":1,"order_no":"O-6QHXTCZA4KVH","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-6QHXTCZA4KVH","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-1","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('12', '12', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', '', '0', '{"id":1,"promotion_id":2,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('13', '13', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-TKVVL5UN36D7', '0', '{"id":2,"order_no":"O-TKVVL5UN36D7","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-TKVVL5UN36D7","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('14', '14', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-TKVVL5UN36D7', '0', '{"id":2,"order_no":"O-TKVVL5UN36D7","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-TKVVL5UN36D7","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-2","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('15', '15', 'team.succeeded', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', '', '0', '{"id":1,"promotion_id":2,"merchant_id":"m-1","size":2,"status":"SUCCEEDED","paid_count":2,"virtual_count":0,"finished_at":"2040-11-11T00:00:01.000Z","seats_left":0,"joinable":false,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('16', '16', 'order.confirmed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-6QHXTCZA4KVH', '0', '{"id":1,"order_no":"O-6QHXTCZA4KVH","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-6QHXTCZA4KVH","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"CONFIRMED","payment_id":"P-1","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z"}'),
('17', '17', 'order.confirmed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '1', 'O-TKVVL5UN36D7', '0', '{"id":2,"order_no":"O-TKVVL5UN36D7","promotion_id":2,"merchant_id":"m-1","team_id":1,"buyer_id":"B-TKVVL5UN36D7","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"CONFIRMED","payment_id":"P-2","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z"}'),
('18', '18', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', 'O-QKS6IC6UIE5D', '0', '{"id":3,"order_no":"O-QKS6IC6UIE5D","promotion_id":2,"merchant_id":"m-1","team_id":2,"buyer_id":"B-QKS6IC6UIE5D","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('19', '19', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', 'O-QKS6IC6UIE5D', '0', '{"id":3,"order_no":"O-QKS6IC6UIE5D","promotion_id":2,"merchant_id":"m-1","team_id":2,"buyer_id":"B-QKS6IC6UIE5D","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-3","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('20', '20', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', '', '0', '{"id":2,"promotion_id":2,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('21', '21', 'order.cancelled', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', 'O-QKS6IC6UIE5D', '0', '{"id":3,"order_no":"O-QKS6IC6UIE5D","promotion_id":2,"merchant_id":"m-1","team_id":2,"buyer_id":"B-QKS6IC6UIE5D","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"CANCELLED","cancel_reason":"requested","payment_id":"P-3","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":"2040-11-11T00:00:01.000Z"}'),
('22', '22', 'team.failed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', '', '0', '{"id":2,"promotion_id":2,"merchant_id":"m-1","size":2,"status":"FAILED","paid_count":0,"virtual_count":0,"finished_at":"2040-11-11T00:00:01.000Z","seats_left":0,"joinable":false,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('23', '23', 'refund.requested', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '2', 'O-QKS6IC6UIE5D', '1', '{"id":1,"payment_id":"P-3","order_no":"O-QKS6IC6UIE5D","promotion_id":2,"merchant_id":"m-1","team_id":2,"amount":990,"currency":"CNY","reason":"requested","status":"PENDING","attempt":1,"created_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('24', '24', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '3', 'O-OTO3HUP5X5NM', '0', '{"id":4,"order_no":"O-OTO3HUP5X5NM","promotion_id":2,"merchant_id":"m-1","team_id":3,"buyer_id":"B-OTO3HUP5X5NM","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('25', '25', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '3', 'O-OTO3HUP5X5NM', '0', '{"id":4,"order_no":"O-OTO3HUP5X5NM","promotion_id":2,"merchant_id":"m-1","team_id":3,"buyer_id":"B-OTO3HUP5X5NM","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-4","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('26', '26', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '3', '', '0', '{"id":3,"promotion_id":2,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T01:00:01.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('27', '27', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '3', 'O-EXXKRSLYM52L', '0', '{"id":5,"order_no":"O-EXXKRSLYM52L","promotion_id":2,"merchant_id":"m-1","team_id":3,"buyer_id":"B-EXXKRSLYM52L","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('28', '28', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '2', '4', 'O-S5B43YW7NGM3', '0', '{"id":6,"order_no":"O-S5B43YW7NGM3","promotion_id":2,"merchant_id":"m-1","team_id":4,"buyer_id":"B-S5B43YW7NGM3","sku":"SKU-RRBQFTOD","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('29', '29', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '3', '5', 'O-H5DNVGYLXFKD', '0', '{"id":7,"order_no":"O-H5DNVGYLXFKD","promotion_id":3,"merchant_id":"m-1","team_id":5,"buyer_id":"B-H5DNVGYLXFKD","sku":"SKU-WYQDSCGJ","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('30', '30', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '3', '5', 'O-H5DNVGYLXFKD', '0', '{"id":7,"order_no":"O-H5DNVGYLXFKD","promotion_id":3,"merchant_id":"m-1","team_id":5,"buyer_id":"B-H5DNVGYLXFKD","sku":"SKU-WYQDSCGJ","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-7","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('31', '31', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '3', '5', '', '0', '{"id":5,"promotion_id":3,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T03:00:00.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('32', '32', 'order.placed', '2236204801000', 'admin', '', '0', '', 'm-1', '4', '6', 'O-FCP7ALBUGGSO', '0', '{"id":8,"order_no":"O-FCP7ALBUGGSO","promotion_id":4,"merchant_id":"m-1","team_id":6,"buyer_id":"B-FCP7ALBUGGSO","sku":"SKU-DTOP2XUR","quantity":1,"amount":990,"currency":"CNY","status":"UNPAID","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":null,"finished_at":null}'),
('33', '33', 'order.paid', '2236204801000', 'admin', '', '0', '', 'm-1', '4', '6', 'O-FCP7ALBUGGSO', '0', '{"id":8,"order_no":"O-FCP7ALBUGGSO","promotion_id":4,"merchant_id":"m-1","team_id":6,"buyer_id":"B-FCP7ALBUGGSO","sku":"SKU-DTOP2XUR","quantity":1,"amount":990,"currency":"CNY","status":"PAID","payment_id":"P-8","pay_by":"2040-11-11T00:30:01.000Z","created_at":"2040-11-11T00:00:01.000Z","paid_at":"2040-11-11T00:00:01.000Z","finished_at":null}'),
('34', '34', 'team.forming', '2236204801000', 'admin', '', '0', '', 'm-1', '4', '6', '', '0', '{"id":6,"promotion_id":4,"merchant_id":"m-1","size":2,"status":"FORMING","paid_count":1,"virtual_count":0,"finished_at":null,"seats_left":1,"joinable":true,"expires_at":"2040-11-11T03:00:00.000Z","created_at":"2040-11-11T00:00:01.000Z"}'),
('35', '35', 'promotion.paused', '2236204801000', 'admin', '', '0', '', 'm-1', '3', '0', '', '0', '{"id":3,"version":3,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"END","option_status":"CAN_OPEN","allowed_actions":["resume","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":null}'),
('36', '36', 'promotion.closed', '2236204860000', 'admin', '', '0', '', 'm-1', '4', '0', '', '0', '{"id":4,"version":3,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-11T00:00:01.000Z","ends_at":"2040-11-11T03:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","status":"END","option_status":"NOTHING","allowed_actions":[],"created_at":"2040-11-11T00:00:00.000Z","opened_at":"2040-11-11T00:00:01.000Z","closed_at":"2040-11-11T00:01:00.000Z","close_cause":"terminated","cause":"terminated"}');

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
('1', 'SKU-W7RNLMSX', '0', '', '990', '990', '0', '0', '0'),
('2', 'SKU-RRBQFTOD', '0', '', '990', '990', '0', '5', '1'),
('3', 'SKU-WYQDSCGJ', '0', '', '990', '990', '0', '1', '1'),
('4', 'SKU-DTOP2XUR', '0', '', '990', '990', '0', '1', '1');

CREATE TABLE `idempotent_replies` (
  `id` varbinary(64) NOT NULL,
  `request` varbinary(64) NOT NULL,
  `reply` mediumblob NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  KEY `idempotent_replies_age` (`created_at`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO idempotent_replies VALUES
('8fc464a3a7d7e62775e2e0a2fe26247b1a0e3dca93f4d085e97572ab2692ef4c', '4131334e403e2ca5ede72d590aca4997c9dc3a782f3ed4668ce0845bab7a46a4', '{"id":1,"version":1,"merchant_id":"m-1","name":"Tea","title":"","description":"","starts_at":"2040-11-12T00:00:00.000Z","ends_at":"2040-11-12T01:00:00.000Z","time_zone":"UTC","team_size":2,"team_ttl_seconds":0,"pay_timeout_seconds":1800,"virtual_fill_min":0,"limit_per_order":0,"limit_per_buyer":0,"currency":"CNY","goods":[{"sku":"SKU-W7RNLMSX","name":"","price":990,"list_price":990,"quota":0,"taken":0}],"status":"WAIT","option_status":"NOTHING","allowed_actions":["start","terminate"],"created_at":"2040-11-11T00:00:00.000Z","opened_at":null,"closed_at":null}', '2236204800000'),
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
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO migrations VALUES
('1', '0', '1', '2026-12-26 23:55:27'),
('2', '1', '1', '2026-12-26 23:55:27'),
('3', '2', '1', '2026-12-26 23:55:27'),
('4', '3', '1', '2026-12-26 23:55:27'),
('5', '4', '1', '2026-12-26 23:55:27'),
('6', '5', '1', '2026-12-26 23:55:27');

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
  PRIMARY KEY (`id`),
  UNIQUE KEY `orders_no` (`order_no`),
  KEY `orders_team` (`team_id`),
  KEY `orders_buyer` (`buyer_id`,`promotion_id`),
  KEY `orders_promotion` (`promotion_id`),
  KEY `orders_merchant` (`merchant_id`),
  KEY `orders_status` (`status`,`promotion_id`,`id`,`buyer_id`,`quantity`,`amount`),
  KEY `orders_placed` (`promotion_id`,`created_at`)
) ENGINE=InnoDB AUTO_INCREMENT=9 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO orders VALUES
('1', 'O-6QHXTCZA4KVH', '2', 'm-1', '1', 'B-6QHXTCZA4KVH', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'CONFIRMED', '', '1', '1', 'P-1', '2236206601000', '2236204801000', '2236204801000', '2236204801000'),
('2', 'O-TKVVL5UN36D7', '2', 'm-1', '1', 'B-TKVVL5UN36D7', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'CONFIRMED', '', '0', '0', 'P-2', '2236206601000', '2236204801000', '2236204801000', '2236204801000'),
('3', 'O-QKS6IC6UIE5D', '2', 'm-1', '2', 'B-QKS6IC6UIE5D', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'CANCELLED', 'requested', '1', '1', 'P-3', '2236206601000', '2236204801000', '2236204801000', '2236204801000'),
('4', 'O-OTO3HUP5X5NM', '2', 'm-1', '3', 'B-OTO3HUP5X5NM', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'PAID', '', '1', '1', 'P-4', '2236206601000', '2236204801000', '2236204801000', '0'),
('5', 'O-EXXKRSLYM52L', '2', 'm-1', '3', 'B-EXXKRSLYM52L', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'UNPAID', '', '0', '0', '', '2236206601000', '2236204801000', '0', '0'),
('6', 'O-S5B43YW7NGM3', '2', 'm-1', '4', 'B-S5B43YW7NGM3', 'SKU-RRBQFTOD', '1', '990', 'CNY', 'UNPAID', '', '1', '1', '', '2236206601000', '2236204801000', '0', '0'),
('7', 'O-H5DNVGYLXFKD', '3', 'm-1', '5', 'B-H5DNVGYLXFKD', 'SKU-WYQDSCGJ', '1', '990', 'CNY', 'PAID', '', '1', '1', 'P-7', '2236206601000', '2236204801000', '2236204801000', '0'),
('8', 'O-FCP7ALBUGGSO', '4', 'm-1', '6', 'B-FCP7ALBUGGSO', 'SKU-DTOP2XUR', '1', '990', 'CNY', 'PAID', '', '1', '1', 'P-8', '2236206601000', '2236204801000', '2236204801000', '0');

CREATE TABLE `payments` (
  `id` varbinary(512) NOT NULL,
  `order_id` bigint(20) NOT NULL,
  `amount` bigint(20) NOT NULL,
  `received_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO payments VALUES
('P-1', '1', '990', '2236204801000'),
('P-2', '2', '990', '2236204801000'),
('P-3', '3', '990', '2236204801000'),
('P-4', '4', '990', '2236204801000'),
('P-7', '7', '990', '2236204801000'),
('P-8', '8', '990', '2236204801000');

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
  PRIMARY KEY (`id`),
  KEY `promotions_merchant` (`merchant_id`),
  KEY `promotions_start` (`starts_at`,`ends_at`),
  KEY `promotions_end` (`ends_at`,`starts_at`),
  KEY `promotions_agenda` (`merchant_id`,`starts_at`,`ends_at`)
) ENGINE=InnoDB AUTO_INCREMENT=5 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO promotions VALUES
('1', '2', 'm-1', 'Tea', 'tea', '', '', '2236291200000', '2236294860000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'WAIT', 'NOTHING', '', '2236204800000', '0', '0'),
('2', '2', 'm-1', '双十一 \'tea\' 🍵', '双十一 \'tea\' 🍵', '', '', '2236204801000', '2236212000000', 'UTC', '2', '3600', '1800', '0', '0', '2', 'CNY', 'UNDERWAY', 'CAN_CLOSE', '', '2236204800000', '2236204801000', '0'),
('3', '3', 'm-1', 'Tea', 'tea', '', '', '2236204801000', '2236215600000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'END', 'CAN_OPEN', '', '2236204800000', '2236204801000', '0'),
('4', '3', 'm-1', 'Tea', 'tea', '', '', '2236204801000', '2236215600000', 'UTC', '2', '0', '1800', '0', '0', '0', 'CNY', 'END', 'NOTHING', 'terminated', '2236204800000', '2236204801000', '2236204860000');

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
  PRIMARY KEY (`id`),
  UNIQUE KEY `refunds_payment` (`payment_id`),
  KEY `refunds_order` (`order_no`),
  KEY `refunds_promotion` (`promotion_id`),
  KEY `refunds_merchant` (`merchant_id`),
  KEY `refunds_status` (`status`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO refunds VALUES
('1', 'P-3', 'O-QKS6IC6UIE5D', '2', 'm-1', '2', '990', 'CNY', 'requested', 'PENDING', '1', '', '2236204801000', '0');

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
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_executors VALUES
('1', 'reindex', '["http://shop.invalid/up","http://shop.invalid/down"]', '{}', 'broadcast', '30', '10', '16', 'whsec_nLaZ917FQ80OM17t+bt+0n7JsYDdiuSitDgLyJ3Ba/o=', '2236204800000'),
('2', 'remind', '["http://shop.invalid/down"]', '{}', 'round_robin', '30', '1', '16', 'whsec_+JWDKV49hsVMw/FfmcWQvJM/SklK2XGemqUra9SSPwQ=', '2236204800000');

CREATE TABLE `remote_shards` (
  `firing` varbinary(32) NOT NULL,
  `shard_index` bigint(20) NOT NULL,
  `task_id` bigint(20) NOT NULL,
  `url` blob NOT NULL,
  `done` tinyint(1) NOT NULL,
  PRIMARY KEY (`firing`,`shard_index`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO remote_shards VALUES
('1651d3fc4de84b26d1d32aa378906537', '0', '4', 'http://shop.invalid/up', '1'),
('1651d3fc4de84b26d1d32aa378906537', '1', '4', 'http://shop.invalid/down', '0');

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
  PRIMARY KEY (`id`),
  KEY `schedule_runs_history` (`schedule_id`),
  KEY `schedule_runs_finish` (`finished_at`,`schedule_id`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO schedule_runs VALUES
('1', '3', 'reindex', '2236204800000', 'admin', 'RUNNING', '', '0', '0', '0', '', '0', '', NULL);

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
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=4 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO schedules VALUES
('1', 'prune', 'prune', NULL, '', '', '0', '300', 'fire_once', 'skip', '0', '1', '2236205100000', '0', '2236204800000'),
('2', 'reconcile', 'reconcile', NULL, '', '', '0', '300', 'fire_once', 'skip', '0', '1', '2236205100000', '0', '2236204800000'),
('3', 'nightly', 'reindex', NULL, '0 0 3 * * ?', 'Asia/Shanghai', '0', '0', 'fire_once', 'skip', '0', '0', '2236273200000', '0', '2236204800000');

CREATE TABLE `sign_in_attempts` (
  `ends_at` bigint(20) NOT NULL,
  `subject` varbinary(64) NOT NULL,
  `tries` int(11) NOT NULL,
  PRIMARY KEY (`ends_at`,`subject`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO sign_in_attempts VALUES
('2236205100000', '80d07fe1bb070cf80bd8b39bc8f407de6370c568268fb45a13de0d7193684a62', '1'),
('2236205100000', '91970f8e698749ffe519d9ae1af236e56c678a02d4430a9b8316acacb94ddd0f', '0'),
('2236205100000', 'b773bbbc5141b5023db63e9213b9768ffc4f842d99a38c70e799b83f7faa84dc', '1'),
('2236205100000', 'c72a1e3f1d3094087edc412f04c3961cd54dae84fcc2b194e9bc4c5df56c0849', '0'),
('2236205100000', 'e0f3744cf59b46331875bfab9d4dd9e13db8fdb9daae9ac5307c02a3f71d697e', '1');

CREATE TABLE `sign_ins` (
  `hash` varbinary(64) NOT NULL,
  `user_id` bigint(20) NOT NULL,
  `expires_at` bigint(20) NOT NULL,
  PRIMARY KEY (`hash`),
  KEY `sign_ins_user` (`user_id`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO sign_ins VALUES
('414fb1af7fc5245b212deef4b8127d9a6013eeb43a774bef68b4469855d009d7', '1', '2236809600000');

CREATE TABLE `slots` (
  `promotion_id` bigint(20) NOT NULL,
  `sku` varbinary(512) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `starts_at` bigint(20) NOT NULL,
  `ends_at` bigint(20) NOT NULL,
  PRIMARY KEY (`promotion_id`,`sku`),
  KEY `slots_sku` (`merchant_id`,`sku`,`ends_at`)
) ENGINE=InnoDB DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO slots VALUES
('1', 'SKU-W7RNLMSX', 'm-1', '2236291200000', '2236294860000'),
('2', 'SKU-RRBQFTOD', 'm-1', '2236204801000', '2236212000000'),
('3', 'SKU-WYQDSCGJ', 'm-1', '2236204801000', '2236215600000');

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
  PRIMARY KEY (`id`),
  KEY `teams_promotion` (`promotion_id`),
  KEY `teams_merchant` (`merchant_id`),
  KEY `teams_status` (`status`,`promotion_id`)
) ENGINE=InnoDB AUTO_INCREMENT=7 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO teams VALUES
('1', '2', 'm-1', 'SUCCEEDED', '2', '2', '2', '0', '2236208401000', '2236204801000', '2236204801000'),
('2', '2', 'm-1', 'FAILED', '2', '0', '0', '0', '2236208401000', '2236204801000', '2236204801000'),
('3', '2', 'm-1', 'FORMING', '2', '2', '1', '0', '2236208401000', '2236204801000', '0'),
('4', '2', 'm-1', 'PENDING', '2', '1', '0', '0', '0', '2236204801000', '0'),
('5', '3', 'm-1', 'FORMING', '2', '1', '1', '0', '0', '2236204801000', '0'),
('6', '4', 'm-1', 'FORMING', '2', '1', '1', '0', '0', '2236204801000', '0');

CREATE TABLE `trigger_migrations` (
  `id` bigint(20) unsigned NOT NULL AUTO_INCREMENT,
  `version_id` bigint(20) NOT NULL,
  `is_applied` tinyint(1) NOT NULL,
  `tstamp` datetime DEFAULT current_timestamp(),
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO trigger_migrations VALUES
('1', '0', '1', '2026-12-26 23:55:27'),
('2', '1', '1', '2026-12-26 23:55:27');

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
) ENGINE=InnoDB AUTO_INCREMENT=28 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO trigger_tasks VALUES
('1', 'schedule.fire', '1', '1', 'SCHEDULED', '1', '2236205100000', '2236205100000', '', '0', '', '', 'node-1', '0'),
('2', 'schedule.fire', '2', '1', 'SCHEDULED', '1', '2236205100000', '2236205100000', '', '0', '', '', 'node-1', '0'),
('3', 'schedule.fire', '3', '1', 'SCHEDULED', '1', '2236273200000', '2236273200000', '', '0', '', '', 'node-1', '0'),
('4', 'reindex', 'schedule:nightly:1', '1', 'RETRYING', '5', '2236204800000', '2236204862325', '', '2', 'shard 1: 127.0.0.1:44617: HTTP 502', 'timer', 'node-1', '2236204860000'),
('5', 'remind', 'dead', NULL, 'DEAD', '3', '2236204801000', '2236204801000', '', '1', '127.0.0.1:44617: HTTP 502', 'timer', 'node-1', '2236204801000'),
('6', 'remind', 'later', '1', 'SCHEDULED', '1', '2236208400000', '2236208400000', '{"text":"it\'s 开团"}', '0', '', '', 'node-1', '0'),
('7', 'promotion.open', '1', '1', 'SCHEDULED', '1', '2236291200000', '2236291200000', '', '0', '', '', 'node-1', '0'),
('8', 'promotion.open', '2', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('9', 'promotion.open', '3', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('10', 'promotion.open', '4', NULL, 'DONE', '1', '2236204801000', '2236204801000', '', '0', '', 'timer', 'node-1', '2236204801000'),
('11', 'promotion.close', '2', '1', 'SCHEDULED', '1', '2236212000000', '2236212000000', '', '0', '', '', 'node-1', '0'),
('12', 'promotion.close', '3', '1', 'SCHEDULED', '1', '2236215600000', '2236215600000', '', '0', '', '', 'node-1', '0'),
('13', 'promotion.close', '4', NULL, 'CANCELLED', '2', '2236215600000', '2236204860000', '', '0', '', '', 'node-1', '0'),
('14', 'order.timeout', '1', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('15', 'team.expiry', '1', NULL, 'CANCELLED', '2', '2236208401000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('16', 'order.timeout', '2', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('17', 'order.timeout', '3', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('18', 'team.expiry', '2', NULL, 'CANCELLED', '2', '2236208401000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('19', 'order.timeout', '4', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('20', 'team.expiry', '3', '1', 'SCHEDULED', '1', '2236208401000', '2236208401000', '', '0', '', '', 'node-1', '0'),
('21', 'order.timeout', '5', '1', 'SCHEDULED', '1', '2236206601000', '2236206601000', '', '0', '', '', 'node-1', '0'),
('22', 'order.timeout', '6', '1', 'SCHEDULED', '1', '2236206601000', '2236206601000', '', '0', '', '', 'node-1', '0'),
('23', 'order.timeout', '7', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('24', 'order.timeout', '8', NULL, 'CANCELLED', '2', '2236206601000', '2236204801000', '', '0', '', '', 'node-1', '0'),
('25', 'webhook:1', '1', NULL, 'DONE', '2', '2236204801000', '2236204860000', '', '0', '', 'timer', 'node-1', '2236204860000'),
('26', 'webhook:2', '2', '1', 'RETRYING', '3', '2236204801000', '2236204861060', '', '1', 'HTTP 502', 'timer', 'node-1', '2236204860000'),
('27', 'promotion.settle', '4', '1', 'SCHEDULED', '1', '2236204860000', '2236204860000', '', '0', '', '', 'node-1', '0');

CREATE TABLE `users` (
  `id` bigint(20) NOT NULL AUTO_INCREMENT,
  `name` varbinary(800) NOT NULL,
  `role` varbinary(16) NOT NULL,
  `merchant_id` varbinary(512) NOT NULL,
  `password_hash` varbinary(255) NOT NULL,
  `created_at` bigint(20) NOT NULL,
  PRIMARY KEY (`id`),
  UNIQUE KEY `name` (`name`)
) ENGINE=InnoDB AUTO_INCREMENT=2 DEFAULT CHARSET=latin1 COLLATE=latin1_swedish_ci;

INSERT INTO users VALUES
('1', '运营', 'ops', '', '$2a$04$g5F4Wj9q1jDl96Z4StUOg.PrnbS7RYly6rxPg9abWm4cP20lwQ4SC', '2236204800000');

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
  PRIMARY KEY (`id`)
) ENGINE=InnoDB AUTO_INCREMENT=3 DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;

INSERT INTO webhooks VALUES
('1', 'http://shop.invalid/up', '["team.succeeded"]', 'whsec_jjRaiSO6aAa1eMv8AxRPPTDeqSdq+tyjt19VKqSoAOE=', '2236204800000', '0', '35', '0', '0', '0'),
('2', 'http://shop.invalid/down', '["team.succeeded"]', 'whsec_dcPjSvWqtW9iEMGO6TwIBBLlv/J/z2e89b3b9rYsS9E=', '2236204800000', '0', '35', '0', '0', '0');
