FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w -X postlane/internal/platform/ops.release=$VERSION" -o /out/ ./cmd/web ./cmd/mailer

# Alpine brings the root certificates, and wget for the health checks.
FROM alpine:3.22
COPY --from=build /out/ /usr/local/bin/
USER 65534:65534
EXPOSE 8080
CMD ["web"]
