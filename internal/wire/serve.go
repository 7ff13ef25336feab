package wire

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

// Handshake is what go-plugin compares before anything else. The version changes with any change
// to the messages.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  1,
	MagicCookieKey:   "ADMMHOSTPLUGIN",
	MagicCookieValue: "objective",
}

// The gRPC service has four streams of plain messages, all opened by the host.
const (
	service = "admmhost.Objective"
	// streamHello tells whether shared memory is on offer, and brings back the description.
	streamHello = "Hello"
	// streamCalls stands in for the mailbox where there is none.
	streamCalls = "Calls"
	// streamData carries the child's requests for column names and values.
	streamData = "Data"
	// streamStacks brings back the stacks of a child that does not answer.
	streamStacks = "Stacks"
)

// The descriptors of the shared files in the child.
const (
	mailboxDescriptor = 3 + iota
	shelfDescriptor
)

// Serve serves an objective to the host that started this process, until the host is done.
func Serve(objective Objective) {
	if os.Getenv(Handshake.MagicCookieKey) != Handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "This program is the admmhost objective %q. It does not run by itself:\n\n"+
			"  admmhost describe --plugin %[2]s\n  admmhost run --plugin %[2]s --data FILE\n",
			objective.Name, os.Args[0])
		os.Exit(2)
	}
	lines := make(chan Line, 1)
	source := &remoteSource{lines: lines, columns: map[[2]int][]string{}, values: map[int]*Values{}, scales: map[int][]float64{}}
	listening := false
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: Handshake,
		Plugins: plugin.PluginSet{service: &child{
			server: newServer(objective, source), source: source, dataLines: lines,
			stdout: os.Stdout, stderr: os.Stderr,
		}},
		Logger: hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			listening = true
			return grpc.NewServer(append(options, grpc.MaxRecvMsgSize(math.MaxInt32))...)
		},
	})
	if !listening { // go-plugin has logged why, and returned as if the host were done
		os.Exit(1)
	}
}

// child is the go-plugin plugin.
type child struct {
	plugin.NetRPCUnsupportedPlugin
	server         *server
	source         *remoteSource
	dataLines      chan<- Line
	stdout, stderr *os.File
}

func (c *child) GRPCClient(context.Context, *plugin.GRPCBroker, *grpc.ClientConn) (any, error) {
	return nil, errors.ErrUnsupported // the host uses Connect
}

func (c *child) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	server.RegisterService(&grpc.ServiceDesc{ServiceName: service, Streams: []grpc.StreamDesc{
		handler(streamHello, func(_ context.Context, line Line) error { return answer(line, c.hello) }),
		handler(streamCalls, func(_ context.Context, line Line) error { return answer(line, c.server.handle) }),
		handler(streamStacks, func(_ context.Context, line Line) error { return answer(line, stacks) }),
		handler(streamData, func(ctx context.Context, line Line) error {
			c.dataLines <- line
			<-ctx.Done()
			return nil
		}),
	}}, nil)
	return nil
}

func handler(name string, serve func(context.Context, Line) error) grpc.StreamDesc {
	return grpc.StreamDesc{
		StreamName: name, ServerStreams: true, ClientStreams: true,
		Handler: func(_ any, s grpc.ServerStream) error { return serve(s.Context(), &streamLine{stream: s}) },
	}
}

func (c *child) hello(request []uint64) []uint64 {
	// go-plugin sends these through gRPC, which loses the last words of a child that dies.
	os.Stdout, os.Stderr = c.stdout, c.stderr
	d, e := decoder{words: request}, encoder{words: []uint64{replyDone}}
	e.bool(d.bool() && c.openSharedMemory() == nil)
	putDescription(&e, c.server.objective.Description)
	return e.words
}

func (c *child) openSharedMemory() error {
	mailboxFile, err := inheritSharedFile(mailboxDescriptor)
	if err != nil {
		return err
	}
	shelfFile, err := inheritSharedFile(shelfDescriptor)
	if err != nil {
		return err
	}
	box, err := openMailbox(mailboxFile, false)
	if err != nil {
		return err
	}
	c.source.shelf = &shelf{file: shelfFile}
	go func() {
		fmt.Fprintln(c.stderr, answer(box, c.server.handle))
		os.Exit(1)
	}()
	return nil
}

// Position is set by an interpreter, whose stacks say nothing of its script. It gives FILE:LINE.
var Position func() string

// PositionPrefix starts a reply that holds the Position instead of stacks.
const PositionPrefix = "interpreting "

func stacks([]uint64) []uint64 {
	text := make([]byte, 1<<20)
	if text = text[:runtime.Stack(text, true)]; Position != nil {
		text = []byte(PositionPrefix + Position())
	}
	e := encoder{words: []uint64{replyDone}}
	putArray(&e, text)
	return e.words
}
