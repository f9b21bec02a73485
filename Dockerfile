FROM golang:1.26-alpine AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /flashsale ./cmd/flashsale

# Alpine brings CA certificates for TLS, and wget for the health check.
FROM alpine:3.22
COPY --from=build /flashsale /usr/local/bin/flashsale
USER 65532:65532
ENV FLASHSALE_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=3s CMD ["wget", "-q", "-O", "/dev/null", "http://127.0.0.1:8080/healthz"]
ENTRYPOINT ["flashsale"]
CMD ["serve"]
