// A language host that can only generate SDKs, with Pulumi's own generators.
//
// A Pulumi CLI built from its Go module comes without language hosts. Linked as pulumi-language-nodejs, -python
// or -go, this program lets `pulumi package gen-sdk` work all the same.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"

	gogen "github.com/pulumi/pulumi/pkg/v3/codegen/go"
	"github.com/pulumi/pulumi/pkg/v3/codegen/nodejs"
	"github.com/pulumi/pulumi/pkg/v3/codegen/python"
	"github.com/pulumi/pulumi/pkg/v3/codegen/schema"
	rpc "github.com/pulumi/pulumi/sdk/v3/proto/go"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/types/known/emptypb"
)

type host struct {
	rpc.UnimplementedLanguageRuntimeServer
	name string
}

func (host) GetPluginInfo(context.Context, *emptypb.Empty) (*rpc.PluginInfo, error) {
	return &rpc.PluginInfo{}, nil
}

// `pulumi package add` ends with these two calls. Linking and installing are left to the user.
func (host) Link(context.Context, *rpc.LinkRequest) (*rpc.LinkResponse, error) {
	return &rpc.LinkResponse{ImportInstructions: "The SDK is in sdks/. Add it to the project's dependencies."}, nil
}

func (host) InstallDependencies(*rpc.InstallDependenciesRequest, rpc.LanguageRuntime_InstallDependenciesServer) error {
	return nil
}

func (h host) GeneratePackage(_ context.Context, req *rpc.GeneratePackageRequest) (*rpc.GeneratePackageResponse, error) {
	files, err := h.generate(req)
	if err != nil {
		return nil, err
	}
	for name, content := range files {
		path := filepath.Join(req.Directory, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return nil, err
		}
		if err := os.WriteFile(path, content, 0o644); err != nil {
			return nil, err
		}
	}
	return &rpc.GeneratePackageResponse{}, nil
}

func (h host) generate(req *rpc.GeneratePackageRequest) (map[string][]byte, error) {
	var spec schema.PackageSpec
	if err := json.Unmarshal([]byte(req.Schema), &spec); err != nil {
		return nil, err
	}
	loader, err := schema.NewLoaderClient(req.LoaderTarget)
	if err != nil {
		return nil, err
	}
	pkg, diagnostics, err := schema.BindSpec(spec, loader, schema.ValidationOptions{})
	if err != nil {
		return nil, err
	}
	if diagnostics.HasErrors() {
		return nil, diagnostics
	}
	if strings.HasSuffix(h.name, "go") {
		return gogen.GeneratePackage(h.name, pkg, req.LocalDependencies)
	}
	if strings.HasSuffix(h.name, "python") {
		return python.GeneratePackage(h.name, pkg, req.ExtraFiles, loader)
	}
	return nodejs.GeneratePackage(h.name, pkg, req.ExtraFiles, req.LocalDependencies, req.Local, loader)
}

func main() {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(400 << 20))
	rpc.RegisterLanguageRuntimeServer(server, host{name: filepath.Base(os.Args[0])})
	fmt.Println(listener.Addr().(*net.TCPAddr).Port)
	log.Fatal(server.Serve(listener))
}
