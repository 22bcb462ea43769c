package install

// The programs that development needs.
var (
	// PostgreSQL is the server; initdb, pg_dump and psql lie beside it.
	PostgreSQL = Program{
		name:     "PostgreSQL",
		paths:    []string{"/usr/lib/postgresql/1[5-9]/bin/postgres", "/usr/lib/postgresql/[2-9][0-9]/bin/postgres", "/usr/pgsql-*/bin/postgres", "postgres"},
		conda:    source{"postgresql>=15", "bin/postgres"},
		debian:   source{"postgresql", "usr/lib/postgresql/*/bin/postgres"},
		chosenBy: "POSTLANE_TEST_POSTGRES",
	}

	// RabbitMQ is the broker's own start script, with rabbitmqctl beside it.
	// Debian's script on PATH is a wrapper that switches user, so it comes last.
	RabbitMQ = Program{
		name:     "RabbitMQ",
		paths:    []string{"/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server"},
		conda:    source{"rabbitmq-server>=4", "lib/rabbitmq/sbin/rabbitmq-server"},
		debian:   source{"rabbitmq-server", "usr/lib/rabbitmq/bin/rabbitmq-server"},
		chosenBy: "POSTLANE_TEST_BROKER",
	}

	// Mailpit catches mail. Built from its module, it lacks its web interface.
	Mailpit = Program{
		name:   "Mailpit",
		paths:  []string{"mailpit"},
		conda:  source{"mailpit", "bin/mailpit"},
		module: source{"github.com/axllent/mailpit@v1.27.11", "bin/mailpit"},
	}

	// Chromium shows pages to the tests. Its headless shell takes the least time.
	Chromium = Program{
		name: "Chromium",
		paths: []string{
			"/usr/lib/chromium/chromium-headless-shell", "chromium", "chromium-browser", "google-chrome",
			"/Applications/Chromium.app/Contents/MacOS/Chromium",
			"/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
		},
		debian:     source{"chromium-headless-shell", "usr/lib/chromium/chromium-headless-shell"},
		systemWide: true,
	}

	// Compose validates docker-compose.yml, which needs no Docker engine.
	Compose = Program{
		name:   "Docker Compose",
		paths:  []string{"docker-compose", "/usr/lib*/docker/cli-plugins/docker-compose"},
		conda:  source{"docker-compose", "bin/docker-compose"},
		debian: source{"docker-compose", "usr/bin/docker-compose"},
	}

	// NPM comes with Node.js, and runs the checks of the JavaScript.
	NPM = Program{
		name:       "npm",
		paths:      []string{"npm"},
		conda:      source{"nodejs>=20", "bin/npm"},
		debian:     source{"npm", "usr/bin/npm"},
		systemWide: true,
	}

	// Linter is pinned and never taken from PATH: each version finds other faults.
	Linter = Program{
		name:   "golangci-lint",
		conda:  source{"golangci-lint=2.12.2", "bin/golangci-lint"},
		module: source{"github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2", "bin/golangci-lint"},
	}
)
